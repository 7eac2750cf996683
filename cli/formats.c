/* Choosing the format in which a command writes a trace. */
#include "formats.h"

#include <string.h>

void cli_print_formats(FILE *file)
{
    fprintf(file, "\nformats:\n");
    for (const struct rtl_exporter *const *each = rtl_exporters; *each; each++)
        fprintf(file, "  %-10s %-18s %s\n", (*each)->name, (*each)->extensions[0],
                (*each)->description);
}

const struct rtl_exporter *cli_choose_exporter(const char *format, const char *output,
                                               struct rtl_error *err)
{
    const struct rtl_exporter *exporter = NULL;
    if (!format) {
        if (output)
            exporter = rtl_exporter_for_path(output);
        return exporter ? exporter : rtl_exporters[0];
    }
    exporter = rtl_exporter_named(format);
    if (exporter)
        return exporter;
    char names[256] = "";
    for (const struct rtl_exporter *const *each = rtl_exporters; *each; each++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", *names ? ", " : "",
                 (*each)->name);
    rtl_error_set(err, "--format: '%s' is unknown; choose from %s", format, names);
    return NULL;
}
