/* The formats in which a command writes a trace. */
#ifndef RTL_CLI_FORMATS_H
#define RTL_CLI_FORMATS_H

#include <stdio.h>

#include "export/export.h"

/* For --help. */
void cli_print_formats(FILE *file);

#endif
