/* Finds a library's imports through its relocations. */
#include "relocations.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr)

static const ElfW(Phdr) * object_segment(const struct dl_phdr_info *object, uint32_t type)
{
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

const ElfW(Dyn) * object_dynamic_section(const struct dl_phdr_info *object)
{
    static const ElfW(Dyn) empty = {.d_tag = DT_NULL};
    const ElfW(Phdr) *segment = object_segment(object, PT_DYNAMIC);
    return segment ? (const ElfW(Dyn) *)(object->dlpi_addr + segment->p_vaddr) : &empty;
}

static uintptr_t object_value(const struct dl_phdr_info *object, int64_t tag)
{
    for (const ElfW(Dyn) *entry = object_dynamic_section(object); entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* glibc has relocated the address, if it could write there. */
const void *object_table(const struct dl_phdr_info *object, int64_t tag)
{
    uintptr_t address = object_value(object, tag);
    return (const void *)(address +
                          (address && address < object->dlpi_addr ? object->dlpi_addr : 0));
}

/* In a wheel, the bundled libraries' symbols have a prefix: see packaging/wheel/bundle.py. */
static const char *plain_name(const char *name)
{
    static const char prefix[] = "yoke_own_";
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static void visit_table(const struct dl_phdr_info *object, int64_t table_tag, int64_t size_tag,
                        import_visitor *visit, const void *context)
{
    const ElfW(Rela) *table = object_table(object, table_tag);
    const ElfW(Sym) *symbols = object_table(object, DT_SYMTAB);
    const char *names = object_table(object, DT_STRTAB);
    /* Most relocations name no symbol, and those come first. */
    size_t first = table_tag == DT_RELA ? object_value(object, DT_RELACOUNT) : 0;
    size_t count = table ? object_value(object, size_tag) / sizeof *table : 0;
    for (size_t i = first; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        visit(&(struct import){object, symbol, plain_name(names + symbol->st_name),
                               (void *)(object->dlpi_addr + table[i].r_offset),
                               table_tag == DT_JMPREL},
              context);
    }
}

void for_each_import(const struct dl_phdr_info *object, import_visitor *visit, const void *context)
{
    visit_table(object, DT_RELA, DT_RELASZ, visit, context);
    visit_table(object, DT_JMPREL, DT_PLTRELSZ, visit, context);
}

uintptr_t import_address(const struct import *import)
{
    uintptr_t address;
    memcpy(&address, import->slot, sizeof address);
    return address;
}

static bool is_in_writable_segment(const struct dl_phdr_info *object, uintptr_t address)
{
    for (const ElfW(Phdr) *x = object->dlpi_phdr; x < object->dlpi_phdr + object->dlpi_phnum; x++)
        if (x->p_type == PT_LOAD && address - object->dlpi_addr - x->p_vaddr < x->p_memsz)
            return x->p_flags & PF_W;
    return false;
}

/* The loader has made the whole pages of PT_GNU_RELRO read-only by now. */
void import_redirect(const struct import *import, void *to)
{
    const struct dl_phdr_info *object = import->object;
    const ElfW(Phdr) *relro = object_segment(object, PT_GNU_RELRO);
    const uintptr_t slot = (uintptr_t)import->slot, page = getpagesize();
    const uintptr_t start = relro ? object->dlpi_addr + relro->p_vaddr : 0;
    bool is_sealed = relro && slot >= start && slot < (start + relro->p_memsz) / page * page;
    void *first = (void *)(slot / page * page);
    size_t bytes = slot % page + sizeof to;
    if (import_address(import) == (uintptr_t)to || !is_in_writable_segment(object, slot) ||
        (is_sealed && mprotect(first, bytes, PROT_READ | PROT_WRITE) != 0))
        return;
    memcpy(import->slot, &to, sizeof to);
    if (is_sealed)
        mprotect(first, bytes, PROT_READ);
}

// NOLINTEND(performance-no-int-to-ptr)
