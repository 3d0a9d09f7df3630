/* This process's memory, as the kernel counts it. */
#pragma once

#include "base.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Their columns in /proc/self/statm. */
enum memory_measure { MEMORY_MAPPED = 0, MEMORY_RESIDENT = 1, MEMORY_DATA = 5 };

/* In bytes, or 0 if it is not known. It allocates nothing. */
static inline int64_t memory_in_use(enum memory_measure measure)
{
    char text[128] = "", *next = text;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    (void)!read(file, text, sizeof text - 1);
    close(file);
    int64_t pages = 0;
    for (int i = 0; i <= (int)measure; i++)
        pages = strtoll(next, &next, 10);
    return pages * getpagesize();
}
