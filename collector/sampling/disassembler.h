/* The text of a code object's instructions, by ROCm's own disassemblers, in another process. */
#ifndef RTL_COLLECTOR_SAMPLING_DISASSEMBLER_H
#define RTL_COLLECTOR_SAMPLING_DISASSEMBLER_H

#include "base/span.h"

#include <stdint.h>

struct disassembly {
    const char *path, *architecture;
    const char *runtime; /* the HSA library that loaded it, beside which the tools are sought */
    const uint64_t *addresses; /* rising; at least one */
    size_t count;
    void (*take)(void *context, uint64_t address, struct rtl_span text); /* perhaps of others too */
    void *context;
};

/* False if no disassembler that knows the architecture was found. */
bool disassemble(const struct disassembly *request);

/* Reads a line of llvm-objdump's listing. False if it is no instruction. */
bool disassembly_parse_line(const char *line, uint64_t *address, struct rtl_span *text);

#endif
