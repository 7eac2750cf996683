/* The dynamic symbols and relocations of a loaded object. */
#include "core/elf.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

const Elf64_Phdr *elf_segment(const struct dl_phdr_info *object, Elf64_Word type)
{
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

bool elf_segment_holds(const struct dl_phdr_info *object, const Elf64_Phdr *segment,
                       uintptr_t address)
{
    return address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz;
}

const Elf64_Phdr *elf_loaded_segment(const struct dl_phdr_info *object, uintptr_t address)
{
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD &&
            elf_segment_holds(object, &object->dlpi_phdr[i], address))
            return &object->dlpi_phdr[i];
    return NULL;
}

static const Elf64_Dyn *dynamic_section(const struct dl_phdr_info *object)
{
    const Elf64_Phdr *segment = elf_segment(object, PT_DYNAMIC);
    return segment ? (const Elf64_Dyn *)(object->dlpi_addr + segment->p_vaddr) : NULL;
}

bool elf_is_ours(const struct dl_phdr_info *object)
{
    return dynamic_section(object) == _DYNAMIC;
}

bool elf_read_tables(const struct dl_phdr_info *object, struct elf_tables *tables)
{
    *tables = (struct elf_tables){0};
    for (const Elf64_Dyn *entry = dynamic_section(object); entry && entry->d_tag != DT_NULL;
         entry++) {
        /* The loader relocates these addresses in place, except where they are read-only. */
        uintptr_t at = entry->d_un.d_ptr;
        const void *table = (const void *)(at < object->dlpi_addr ? at + object->dlpi_addr : at);
        if (entry->d_tag == DT_SYMTAB)
            tables->symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            tables->names = table;
        else if (entry->d_tag == DT_GNU_HASH)
            tables->gnu_hash = table;
        else if (entry->d_tag == DT_HASH)
            tables->old_hash = table;
        else if (entry->d_tag == DT_RELA)
            tables->relocations = table;
        else if (entry->d_tag == DT_RELASZ)
            tables->relocation_count = entry->d_un.d_val / sizeof(Elf64_Rela);
        else if (entry->d_tag == DT_JMPREL)
            tables->calls = table;
        else if (entry->d_tag == DT_PLTRELSZ)
            tables->call_count = entry->d_un.d_val / sizeof(Elf64_Rela);
        else if (entry->d_tag == DT_RELACOUNT)
            tables->relative_count = entry->d_un.d_val;
    }
    return tables->symbols && tables->names && (tables->gnu_hash || tables->old_hash);
}

static bool defines_at(const struct elf_tables *tables, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && strcmp(tables->names + symbol->st_name, name) == 0;
}

const Elf64_Sym *elf_definition(const struct elf_tables *tables, const char *name)
{
    if (!tables->gnu_hash) {
        for (uint32_t i = 1; i < tables->old_hash[1]; i++)
            if (defines_at(tables, i, name))
                return &tables->symbols[i];
        return NULL;
    }
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    const uint32_t bucket_count = tables->gnu_hash[0], first = tables->gnu_hash[1];
    const uint32_t *buckets = tables->gnu_hash + 4 + (size_t)tables->gnu_hash[2] * 2;
    const uint32_t *chain = buckets + bucket_count;
    for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i && i >= first; i++) {
        if (defines_at(tables, i, name))
            return &tables->symbols[i];
        if (chain[i - first] & 1)
            break;
    }
    return NULL;
}

size_t elf_build_id(const struct dl_phdr_info *object, uint8_t *id, size_t room)
{
    for (const Elf64_Phdr *notes = object->dlpi_phdr;
         notes < object->dlpi_phdr + object->dlpi_phnum; notes++) {
        const uintptr_t start = object->dlpi_addr + notes->p_vaddr, end = start + notes->p_memsz;
        if (notes->p_type != PT_NOTE || notes->p_align != 4 || !elf_loaded_segment(object, start))
            continue;
        for (uintptr_t at = start; at + sizeof(Elf64_Nhdr) <= end;) {
            const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
            const uintptr_t value = at + sizeof *note + ((note->n_namesz + 3UL) & ~3UL);
            at = value + ((note->n_descsz + 3UL) & ~3UL);
            if (at > end || note->n_type != NT_GNU_BUILD_ID || memcmp(note + 1, "GNU", 4) != 0)
                continue;
            const size_t size = note->n_descsz < room ? note->n_descsz : room;
            memcpy(id, (const void *)value, size);
            return size;
        }
    }
    return 0;
}

/* The loader makes whole pages read-only once it has relocated them. */
void elf_write_slot(const struct dl_phdr_info *object, void **slot, void *value)
{
    const Elf64_Phdr *sealed = elf_segment(object, PT_GNU_RELRO);
    const uintptr_t page = (uintptr_t)slot & -(uintptr_t)PAGE_BYTES;
    const bool is_sealed = sealed && elf_segment_holds(object, sealed, page + PAGE_BYTES - 1) &&
                           elf_segment_holds(object, sealed, (uintptr_t)slot);
    if (mprotect((void *)page, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect((void *)page, PAGE_BYTES, PROT_READ);
}

struct wrapping {
    const void *inside;
    const char *name;
    void *wrapper, **real;
};

static int wrap_in_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    const struct wrapping *wrapping = data;
    struct elf_tables tables;
    if (!elf_loaded_segment(object, (uintptr_t)wrapping->inside) ||
        !elf_read_tables(object, &tables))
        return 0;
    for (const Elf64_Rela *call = tables.calls; call < tables.calls + tables.call_count; call++) {
        void **slot = (void **)(object->dlpi_addr + call->r_offset);
        /* Before its first call, a slot leads to the object's own way to the loader. */
        if (strcmp(tables.names + tables.symbols[ELF64_R_SYM(call->r_info)].st_name,
                   wrapping->name) == 0 &&
            *slot != wrapping->wrapper && !elf_loaded_segment(object, (uintptr_t)*slot)) {
            *wrapping->real = *slot;
            elf_write_slot(object, slot, wrapping->wrapper);
        }
    }
    return 1;
}

void elf_wrap_calls(const void *inside, const char *name, void *wrapper, void **real)
{
    dl_iterate_phdr(wrap_in_object, &(struct wrapping){inside, name, wrapper, real});
}
