/* Choosing the format in which a command writes a trace. */
#ifndef RTL_CLI_FORMATS_H
#define RTL_CLI_FORMATS_H

#include <stdio.h>

#include "export/export.h"

/* For --help. */
void cli_print_formats(FILE *file);
/* By name, or else by the output's extension, or else the default. Either may be NULL. */
const struct rtl_exporter *cli_choose_exporter(const char *format, const char *output,
                                               struct rtl_error *err);

#endif
