/* The dynamic symbols and relocations of a loaded object. */
#ifndef RTL_TRACER_ELF_H
#define RTL_TRACER_ELF_H

#include <link.h>
#include <stdbool.h>

struct elf_tables {
    const Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash, *old_hash;
    const Elf64_Rela *relocations;           /* all but those of calls */
    size_t relocation_count, relative_count; /* the relative ones come first, and name no symbol */
    const Elf64_Rela *calls;
    size_t call_count;
};

/* Its first of that type, or NULL. */
const Elf64_Phdr *elf_segment(const struct dl_phdr_info *object, Elf64_Word type);
bool elf_segment_holds(const struct dl_phdr_info *object, const Elf64_Phdr *segment,
                       uintptr_t address);
/* NULL if the address is not the object's. */
const Elf64_Phdr *elf_loaded_segment(const struct dl_phdr_info *object, uintptr_t address);
bool elf_is_ours(const struct dl_phdr_info *object);

/* False if it has no symbols. */
bool elf_read_tables(const struct dl_phdr_info *object, struct elf_tables *tables);
/* NULL if it does not define the name. */
const Elf64_Sym *elf_definition(const struct elf_tables *tables, const char *name);

/* Copies as much of it as fits, and returns how much that is; 0 if it has none. */
size_t elf_build_id(const struct dl_phdr_info *object, uint8_t *id, size_t room);

/* Changes an address that the loader has filled in, and perhaps made read-only since. */
void elf_write_slot(const struct dl_phdr_info *object, void **slot, void *value);

/*
 * Sends the calls of `name` by the object that holds `inside` to `wrapper`, and first leaves in
 * `real` where they went. Does nothing unless it has made such a call.
 */
void elf_wrap_calls(const void *inside, const char *name, void *wrapper, void **real);

#endif
