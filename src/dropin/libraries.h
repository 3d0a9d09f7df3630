/* The libraries in the process. */
#ifndef YOKE_DROPIN_LIBRARIES_H
#define YOKE_DROPIN_LIBRARIES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct library {
    char path[PATH_MAX]; /* empty for the program */
    uintptr_t start, end;
};

/* In the order of loading. False past the last. */
bool library_at(int index, struct library *library);

/* False for an address in none, such as a just-in-time compiler's code. */
bool library_holding(uintptr_t address, struct library *library);

/* A definition in the library or in those that it depends on; NULL if there is none. */
void *library_symbol(const struct library *library, const char *name);

/* The library that holds it will not be unloaded. */
void library_pin(uintptr_t address);

/* The definition that every library sees first; NULL if there is none. */
void *library_global_symbol(const char *name);

/* Whether the executable itself names it. */
bool program_is_linked_with(const char *soname);

#endif
