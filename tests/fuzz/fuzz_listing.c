/* A line of a disassembler's listing. */
#include "targets.h"

#include "collector/sampling/disassembler.h"

#include <stdlib.h>

void fuzz_listing(struct rtl_span bytes)
{
    char *line = strndup(bytes.data, bytes.size);
    struct rtl_span text;
    uint64_t address;
    if (line && disassembly_parse_line(line, &address, &text) &&
        (text.data < line || text.data + text.size > line + strlen(line)))
        abort();
    free(line);
}
