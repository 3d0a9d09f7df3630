/* Finds a library's imports through its relocations. */
#include "imports.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr)

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info *library, unsigned type)
{
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == type)
            return &library->dlpi_phdr[i];
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *library, int64_t tag)
{
    const ElfW(Phdr) *segment = segment_of(library, PT_DYNAMIC);
    const ElfW(Dyn) *entry = segment ? (void *)(library->dlpi_addr + segment->p_vaddr) : NULL;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry ? entry->d_un.d_val : 0;
}

/* The loader makes these addresses absolute, unless their section is read-only. */
static const void *dynamic_table(const struct dl_phdr_info *library, int64_t tag)
{
    uintptr_t address = dynamic_value(library, tag);
    return (void *)(address && address < library->dlpi_addr ? library->dlpi_addr + address
                                                            : address);
}

/* The whole pages of PT_GNU_RELRO are read-only once the library is loaded. */
static void store(const struct dl_phdr_info *library, uintptr_t slot, void *value)
{
    const ElfW(Phdr) *relro = segment_of(library, PT_GNU_RELRO);
    const uintptr_t page = getpagesize(), start = relro ? library->dlpi_addr + relro->p_vaddr : 0;
    bool is_sealed = relro && slot >= start && slot < (start + relro->p_memsz) / page * page;
    void *its_page = (void *)(slot / page * page);
    if (*(void **)slot == value ||
        (is_sealed && mprotect(its_page, page, PROT_READ | PROT_WRITE) != 0))
        return;
    __atomic_store_n((void **)slot, value, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect(its_page, page, PROT_READ);
}

static void redirect_in(const struct dl_phdr_info *library, int64_t table_tag, int64_t size_tag,
                        const struct redirection *list)
{
    const ElfW(Rela) *table = dynamic_table(library, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    /* Most relocations name no symbol, and those come first. */
    size_t first = table_tag == DT_RELA ? dynamic_value(library, DT_RELACOUNT) : 0;
    for (size_t i = first; table && i < dynamic_value(library, size_tag) / sizeof *table; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        for (const struct redirection *each = list; symbol->st_shndx == SHN_UNDEF && each->name;
             each++)
            if (strcmp(names + symbol->st_name, each->name) == 0)
                store(library, library->dlpi_addr + table[i].r_offset, each->to);
    }
}

void imports_redirect(const struct dl_phdr_info *library, const struct redirection *list)
{
    redirect_in(library, DT_RELA, DT_RELASZ, list);
    redirect_in(library, DT_JMPREL, DT_PLTRELSZ, list);
}

// NOLINTEND(performance-no-int-to-ptr)
