/* The libraries in the process. Callers hold forks. */
#pragma once

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct library {
    int index; /* in the order of loading; the program's is 0 */
    uintptr_t start, end;
    char name[NAME_MAX + 1]; /* of its file, without the folder */
    size_t path_bytes;
    struct dl_phdr_info object; /* its pointers last only while it is loaded */
};

/* False past the last. */
bool library_at(int index, struct library *library);

/* False for an address in none, such as a just-in-time compiler's code. */
bool library_holding(uintptr_t address, struct library *library);

/* The library that dlopen was asked for when this one was loaded, or else the program. The loader
 * looks for this one's imports in that one and its dependencies. */
struct library library_root(struct library library);

/* A definition in the library or in those that it depends on; NULL if there is none. */
void *library_symbol(const struct library *library, const char *name);

/* The library that holds it will not be unloaded. */
void library_pin(uintptr_t address);

/* Opens a file in the folder of the library that holds this code; NULL if it cannot. */
void *library_open_beside(const char *name);

/* The definition that every library sees first; NULL if there is none. */
void *library_global_symbol(const char *name);

/* Whether the executable itself names it. */
bool program_is_linked_with(const char *soname);

struct census {
    int loaded;
    uint64_t ever_loaded;
};

struct census library_census(void);
