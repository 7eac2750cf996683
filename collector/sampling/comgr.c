/* AMD's code object manager, as a disassembler. */
#include "collector/sampling/comgr.h"

#include "base/array.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct listing {
    int code_fd;
    Elf *elf;
    FILE *out;
    uint64_t address;
};

static uint64_t read_code(uint64_t address, char *to, uint64_t size, void *context)
{
    const struct listing *listing = context;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(listing->elf, i, &segment); i++) {
        const uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || offset >= segment.p_filesz)
            continue;
        const ssize_t got = pread(listing->code_fd, to, RTL_MIN(size, segment.p_filesz - offset),
                                  (off_t)(segment.p_offset + offset));
        return got > 0 ? (uint64_t)got : 0;
    }
    return 0;
}

static void put_instruction(const char *text, void *context)
{
    const struct listing *listing = context;
    fprintf(listing->out, "\t%s // %" PRIX64 ":\n", text, listing->address);
}

static void skip_annotation(uint64_t address, void *context)
{
    (void)address, (void)context;
}

bool comgr_list(const char *library, const struct disassembly *request, int to_fd)
{
    void *comgr = dlopen(library, RTLD_NOW);
    if (!comgr)
        return false;
    int (*create)(const char *isa, __typeof__(read_code) *, __typeof__(put_instruction) *,
                  __typeof__(skip_annotation) *, uint64_t *handle) =
        (__typeof__(create))dlsym(comgr, "amd_comgr_create_disassembly_info");
    int (*decode)(uint64_t handle, uint64_t address, void *context, uint64_t *size) =
        (__typeof__(decode))dlsym(comgr, "amd_comgr_disassemble_instruction");
    struct listing listing = {open(request->path, O_RDONLY | O_CLOEXEC), .out = fdopen(to_fd, "w")};
    char isa[128];
    uint64_t handle, size;
    snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", request->architecture);
    elf_version(EV_CURRENT);
    if (!create || !decode || !listing.out ||
        !(listing.elf = elf_begin(listing.code_fd, ELF_C_READ, NULL)) ||
        create(isa, read_code, put_instruction, skip_annotation, &handle) != 0)
        return false;
    for (size_t i = 0; i < request->count; i++)
        decode(handle, listing.address = request->addresses[i], &listing, &size);
    return fflush(listing.out) == 0;
}
