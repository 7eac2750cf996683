/* The options that shape a timeline. */
#include "export/options.h"

#define FIELD(name) offsetof(struct rtl_timeline_options, name)

static const char *const fill_policies[] = {"discard", "ring_buffer", NULL};

const struct rtl_option rtl_timeline_option_rows[] = {
    {.name = "group-by-queue",
     .type = RTL_OPTION_BOOLEAN,
     .offset = FIELD(by_queue),
     .help = "give the timeline a track for each HSA queue, in place of each HIP stream"},
    {.name = "perfetto-buffer-size",
     .type = RTL_OPTION_COUNT,
     .offset = FIELD(most_kb),
     .value = "KB",
     .least = 1,
     .most = INT64_MAX >> 10,
     .help = "keep the timeline's file under this size, and count the events left out"},
    {.name = "perfetto-buffer-fill-policy",
     .type = RTL_OPTION_CHOICE,
     .offset = FIELD(fill_policy),
     .choices = fill_policies,
     .help = "at that size, keep the first events or the last (default: discard, the first)"},
    {0},
};

bool rtl_timeline_options_check(const struct rtl_timeline_options *options,
                                const struct rtl_exporter *exporter, struct rtl_error *err)
{
    if (options->by_queue && !exporter->has_tracks)
        return rtl_fail(err, "--group-by-queue: the format %s has no tracks to group",
                        exporter->name);
    if (options->most_kb > 0 && exporter->has_no_arrows)
        return rtl_fail(err,
                        "--perfetto-buffer-size: bounds the formats perfetto and pftrace, "
                        "not %s",
                        exporter->name);
    if (options->most_kb <= 0 && options->fill_policy >= 0)
        return rtl_fail(err, "--perfetto-buffer-fill-policy: needs --perfetto-buffer-size");
    return true;
}
