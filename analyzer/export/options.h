/* The options that shape a timeline. They fill a struct rtl_timeline_options. */
#ifndef RTL_EXPORT_OPTIONS_H
#define RTL_EXPORT_OPTIONS_H

#include "export/export.h"
#include "options/options.h"

#define RTL_FORMAT_OPTION(at)                                                                  \
    {                                                                                          \
        .name = "format", .letter = 'f', .type = RTL_OPTION_TEXT, .offset = (at),              \
        .value = "FORMAT",                                                                     \
        .help = "one of the formats above (default: by the output's extension, else perfetto)" \
    }

extern const struct rtl_option rtl_timeline_option_rows[];

/* Refuses options that would mean nothing to this format. */
bool rtl_timeline_options_check(const struct rtl_timeline_options *options,
                                const struct rtl_exporter *exporter, struct rtl_error *err);

#endif
