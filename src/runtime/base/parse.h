/* Values as people type them. Each parser takes trimmed text, and says whether all of it fits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Copies text without the white space around it. False if it does not fit. */
bool copy_trimmed(char *copy, size_t capacity, const char *text);

/* A positive whole number. */
bool parse_count(const char *text, int64_t *count);

/* A whole number, where 0 means what 1 does. */
bool parse_minimum(const char *text, int64_t *minimum);
#define MINIMUM_EXPECTED "auto or a whole number"

enum devices { DEVICES_AUTO, DEVICES_CPU, DEVICES_GPU };
extern const char *const device_choices[];
bool parse_devices(const char *text, int64_t *devices);

enum eigensolver { EIGENSOLVER_AUTO, EIGENSOLVER_TILED, EIGENSOLVER_LIBRARY };
extern const char *const eigensolver_choices[];
bool parse_eigensolver(const char *text, int64_t *eigensolver);

enum arithmetic { ARITHMETIC_AUTO, ARITHMETIC_NATIVE, ARITHMETIC_INT8 };
extern const char *const arithmetic_choices[];
bool parse_arithmetic(const char *text, int64_t *arithmetic);

/* 1, on, yes or true; or 0, off, no or false. */
bool parse_switch(const char *text, bool *on);
#define SWITCH_EXPECTED "1 or 0"

/* A positive number of bytes: 1048576, 256M, 8g, 8 GB, 1.5 GiB. Every unit is a power of 1024. */
bool parse_size(const char *text, int64_t *bytes);

/* The index of a word in a list that ends with NULL, in any letter case. */
bool parse_choice(const char *text, const char *const *choices, int64_t *index);
