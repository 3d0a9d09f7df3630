/* What the fuzz targets share. */
#ifndef YOKE_FUZZ_H
#define YOKE_FUZZ_H

#ifdef NDEBUG
#error "the targets' properties are assertions"
#endif

#include <assert.h>
#include <ctype.h>
#include <stddef.h>
#include <stdint.h>

/* libFuzzer calls the first once, and the second with each input. */
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline char in_other_case(char letter)
{
    return (char)(isalpha((unsigned char)letter) ? letter ^ ('a' ^ 'A') : letter);
}

#endif
