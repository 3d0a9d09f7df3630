/* Reads a loaded library's dynamic section, and rewrites the addresses that it has imported. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Its entries end with DT_NULL. */
const ElfW(Dyn) * object_dynamic_section(const struct dl_phdr_info *object);

/* The address under a tag of the dynamic section, or NULL. */
const void *object_table(const struct dl_phdr_info *object, int64_t tag);

/* A word that the loader fills with a symbol's address. */
struct import {
    const struct dl_phdr_info *object;
    const ElfW(Sym) * symbol;
    const char *name;
    void *slot;
    bool may_be_lazy;
};

typedef void import_visitor(const struct import *import, const void *context);

void for_each_import(const struct dl_phdr_info *object, import_visitor *visit, const void *context);

uintptr_t import_address(const struct import *import);

/* It does nothing if the word cannot be made writable. */
void import_redirect(const struct import *import, void *to);
