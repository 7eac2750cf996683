/* The formats in which a command writes a trace, for --help. */
#include "formats.h"

void cli_print_formats(FILE *file)
{
    fprintf(file, "\nformats:\n");
    for (const struct rtl_exporter *const *each = rtl_exporters; *each; each++)
        fprintf(file, "  %-10s %-18s %s\n", (*each)->name, (*each)->extensions[0],
                (*each)->description);
}
