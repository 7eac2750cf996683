/* Our exports of functions that no loaded library has. */
#include "api/absent.h"

#include "api/plans.h"
#include "core/common.h"
#include "core/elf.h"
#include "core/loader.h"
#include "core/log.h"
#include "spool/signature.h"

#include <stdatomic.h>

static int find_definition(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    struct elf_tables tables;
    return !elf_is_ours(object) && elf_read_tables(object, &tables) &&
           elf_definition(&tables, name);
}

static bool is_data(const struct dl_phdr_info *object, uintptr_t address)
{
    const Elf64_Phdr *segment = elf_loaded_segment(object, address);
    return segment && (segment->p_flags & (PF_W | PF_X)) == PF_W;
}

static bool is_weak_reference(const Elf64_Sym *symbol)
{
    return symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
}

/* Undefined symbols come first, so this is far less to read than a large library's relocations. */
static bool may_refer_to_us(const struct elf_tables *tables)
{
    const uint32_t count = tables->gnu_hash ? tables->gnu_hash[1] : tables->old_hash[1];
    for (const Elf64_Sym *symbol = tables->symbols; symbol < tables->symbols + count; symbol++)
        if (is_weak_reference(symbol) && call_may_be_exported(tables->names + symbol->st_name))
            return true;
    return false;
}

static int clear_in_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct elf_tables tables;
    if (!elf_read_tables(object, &tables) || !may_refer_to_us(&tables))
        return 0;
    for (size_t i = tables.relative_count; i < tables.relocation_count; i++) {
        const Elf64_Rela *relocation = &tables.relocations[i];
        const Elf64_Sym *symbol = &tables.symbols[ELF64_R_SYM(relocation->r_info)];
        const unsigned type = ELF64_R_TYPE(relocation->r_info);
        void **slot = (void **)(object->dlpi_addr + relocation->r_offset);
        if ((type == R_X86_64_GLOB_DAT || type == R_X86_64_64) && is_weak_reference(symbol) &&
            (uintptr_t)slot % sizeof *slot == 0 && is_data(object, (uintptr_t)slot) &&
            call_row_at(*slot) >= 0 &&
            !dl_iterate_phdr(find_definition, (void *)(tables.names + symbol->st_name)))
            elf_write_slot(object, slot, NULL);
    }
    return 0;
}

static atomic_bool is_ready;

void absent_clear_references(void)
{
    static _Atomic uint64_t cleared;
    if (!is_ready)
        return;
    const struct detour detour = detour_begin();
    const uint64_t generation = loader_generation();
    if (cleared != generation) {
        dl_iterate_phdr(clear_in_object, NULL);
        cleared = generation;
    }
    detour_end(detour);
}

__attribute__((constructor)) static void at_load(void)
{
    is_ready = true;
    absent_clear_references();
}

static int unsupported_in_hip(void)
{
    enum { HIP_ERROR_NOT_SUPPORTED = 801 };
    return HIP_ERROR_NOT_SUPPORTED;
}

static int unsupported_in_rccl(void)
{
    enum { RCCL_INVALID_USAGE = 5 };
    return RCCL_INVALID_USAGE;
}

static const char *unsupported_in_words(void)
{
    return "not supported";
}

static void *nothing(void)
{
    return NULL;
}

void *absent_function(unsigned row)
{
    static const char *const giving_text[] = {"ErrorName", "ErrorString", "ncclGetLastError",
                                              "ApiName", "KernelNameRef"};
    const struct call_signature *function = call_signature_at(row);
    log_line("the program called %s, which no loaded library has", function->name);
    for (size_t i = 0; i < COUNT_OF(giving_text) && !strstr(function->name, "hipDrv"); i++)
        if (strstr(function->name, giving_text[i]))
            return (void *)unsupported_in_words;
    if (strcmp(function->name, "__hipRegisterFatBinary") == 0)
        return (void *)nothing;
    return call_domain(function)->bits == SPOOL_RCCL ? (void *)unsupported_in_rccl
                                                     : (void *)unsupported_in_hip;
}
