/* The Chrome JSON of many ranks as one file, record by record, as TraceLens lays it out. */
#ifndef RTL_REWRITE_FUSION_H
#define RTL_REWRITE_FUSION_H

#include "base/error.h"
#include "model/event.h"

struct rtl_fusion_part {
    const char *path;
    int64_t rank, shift_ns;
};

/* Python frames, most of a trace's size, are left out unless asked for. `shortfall` may be NULL. */
bool rtl_fuse(const struct rtl_fusion_part *parts, size_t count, bool keeps_frames,
              const char *shortfall, const char *path, struct rtl_error *err);

#endif
