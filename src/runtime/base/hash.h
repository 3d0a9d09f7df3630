/* Hashes of arguments, by which ranks find whether theirs are the same. */
#pragma once

#include "base.h"

#include <complex.h>
#include <string.h>
#include <yoke.h>

/* FNV-1a, on the words' bytes. */
static inline int64_t hash_words(int64_t so_far, const int64_t *words, int count)
{
    uint64_t sum = so_far ? (uint64_t)so_far : 0xcbf29ce484222325;
    for (int i = 0; i < 8 * count; i++)
        sum = (sum ^ ((uint64_t)words[i / 8] >> i % 8 * 8 & 0xff)) * 0x100000001b3;
    return (int64_t)sum;
}

#define HASH(so_far, ...)                                                                          \
    hash_words(so_far, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

static inline int64_t hash_scalar(yoke_scalar value)
{
    const double parts[] = {creal(value) + 0.0, cimag(value) + 0.0}; /* turns -0 into 0 */
    int64_t words[COUNT_OF(parts)];
    memcpy(words, parts, sizeof words);
    return hash_words(0, words, COUNT_OF(words));
}
