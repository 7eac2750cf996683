/* A trace as an OTF2 archive, through libotf2. */
#ifndef RTL_EXPORT_OTF2_ARCHIVE_H
#define RTL_EXPORT_OTF2_ARCHIVE_H

#include "export/export.h"
#include "export/values.h"

#include <otf2/otf2.h>

/* A process, or a GPU. */
struct otf2_group {
    bool is_gpu;
    uint32_t index;
};

/* A lane, or a counter. Its id is its index. */
struct otf2_location {
    OTF2_EvtWriter *writer;
    OTF2_LocationType type;
    struct otf2_group group;
    rtl_str name;
    uint64_t events;
    RTL_ARRAY(struct otf2_open {
        int64_t end_ns;
        OTF2_RegionRef region;
    })
    open;
};

/* Compared as bytes. Its id is its number in `regions`, less 1. */
struct otf2_region {
    rtl_str name;
    uint16_t role, paradigm;
};

enum otf2_attribute {
    OTF2_CORRELATION,
    OTF2_BYTES,
    OTF2_WORK_ITEMS,
    OTF2_GROUP_SIZE,
    OTF2_ATTRIBUTES
};

struct otf2 {
    struct rtl_trace *trace;
    const struct rtl_export_options *options;
    OTF2_Archive *archive;
    OTF2_ErrorCode failure;
    OTF2_AttributeList *attributes;
    struct rtl_arena arena;

    RTL_ARRAY(struct otf2_location) locations;
    struct rtl_strtab regions;
    RTL_ARRAY(struct rtl_sample) samples;
    RTL_ARRAY(uint32_t) metrics; /* the counter of each */
    int64_t start_ns, end_ns;
};

static inline bool otf2_note(struct otf2 *otf2, OTF2_ErrorCode code)
{
    otf2->failure = otf2->failure ? otf2->failure : code;
    return !otf2->failure;
}

/* For what libotf2 has made, which is NULL after a failure. */
static inline bool otf2_got(struct otf2 *otf2, const void *handle)
{
    return otf2_note(otf2, handle ? OTF2_SUCCESS : OTF2_ERROR_MEM_ALLOC_FAILED) && handle;
}

/* Writes `name`.otf2, `name`.def and the folder `name` in `folder`. Errors name the path in
 * `options`. */
bool otf2_write_archive(struct rtl_trace *trace, const char *folder, const char *name,
                        const struct rtl_export_options *options, struct rtl_error *err);

/* After the last event. A failure is noted in `otf2`. */
void otf2_write_definitions(struct otf2 *otf2);

#endif
