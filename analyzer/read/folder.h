/* The files that one run left, as one trace. */
#ifndef RTL_READ_FOLDER_H
#define RTL_READ_FOLDER_H

#include "model/trace.h"

/* Reads the folder at `trace->path`. Errors do not name the folder. */
bool rtl_folder_read(struct rtl_trace *trace, struct rtl_error *err);

#endif
