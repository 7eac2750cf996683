/* A small YAML file, as a JSON document whose scalars are all text. */
#ifndef RTL_CLI_LAUNCH_YAML_H
#define RTL_CLI_LAUNCH_YAML_H

#include "base/error.h"

#include <cjson/cJSON.h>

/* The caller deletes it; NULL on failure. */
cJSON *yaml_parse(const char *text, struct rtl_error *err);

#endif
