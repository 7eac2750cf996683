/* The file of -i, in any of its three forms, as one JSON document. */
#ifndef RTL_CLI_LAUNCH_INPUT_FILE_H
#define RTL_CLI_LAUNCH_INPUT_FILE_H

#include "base/error.h"

#include <cjson/cJSON.h>

/*
 * An array with an object for each job, which the caller deletes; NULL on failure. A text file is
 * one job, whose "pmc" is a list of lists. Errors do not name the file.
 */
cJSON *input_file_read(const char *path, struct rtl_error *err);

#endif
