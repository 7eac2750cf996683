/* A small JSON file that a person wrote. Errors do not name the file. */
#ifndef RTL_INPUTS_JSON_FILE_H
#define RTL_INPUTS_JSON_FILE_H

#include "base/error.h"

#include <cjson/cJSON.h>

/* The file as UTF-8, which the caller frees. NULL on failure. */
char *rtl_read_small_text(const char *path, struct rtl_error *err);

/* The caller deletes it. NULL on failure. No object in it has a key twice. */
cJSON *rtl_parse_strict_json(const char *text, struct rtl_error *err);

#endif
