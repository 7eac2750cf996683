/* The user's files that tell a report about a GPU or about more operators. */
#ifndef RTL_INPUTS_SETTINGS_H
#define RTL_INPUTS_SETTINGS_H

#include "analysis/operators/peaks.h"

/* --gpu_arch_json_path: a JSON file, or the name of a built-in GPU. */
bool rtl_peaks_read(const char *path, struct rtl_peaks *peaks, struct rtl_error *err);

/* --extension_file: adds all of the file's operators to the set, or none. */
bool rtl_extension_read(const char *path, struct rtl_operators *set, struct rtl_error *err);

/* The same for a file's text. Errors give the place, but no file's name. */
bool rtl_extension_parse(const char *text, struct rtl_operators *set, struct rtl_error *err);

#endif
