/* Perfetto's TracePackets, built field by field and written in compressed batches. */
#ifndef RTL_EXPORT_PFTRACE_PACKETS_H
#define RTL_EXPORT_PFTRACE_PACKETS_H

#include "base/array.h"
#include "base/worker.h"
#include "io/output.h"
#include "syntax/proto.h"
#include "syntax/trace_packet.h"

/* A zeroed one is empty. Writes cannot fail: they set `out_of_memory`. */
struct pf_bytes {
    uint8_t *items;
    size_t count, capacity;
    bool out_of_memory;
};

/* More than a tag and a number ever take. */
enum { PF_FIELD_ROOM = 16 };

static inline bool pf_room(struct pf_bytes *to, size_t size)
{
    bool ok = RTL_RESERVE(to, to->count + size);
    to->out_of_memory |= !ok;
    return ok;
}

static inline void pf_head(struct pf_bytes *to, uint32_t field, enum rtl_wire wire, uint64_t value)
{
    if (!pf_room(to, PF_FIELD_ROOM))
        return;
    uint8_t *end = rtl_put_varint(to->items + to->count, field << 3 | wire);
    if (wire != RTL_WIRE_FIXED64)
        end = rtl_put_varint(end, value);
    for (int shift = 0; wire == RTL_WIRE_FIXED64 && shift < 64; shift += 8)
        *end++ = (uint8_t)(value >> shift);
    to->count = (size_t)(end - to->items);
}

static inline void pf_number(struct pf_bytes *to, uint32_t field, uint64_t value)
{
    pf_head(to, field, RTL_WIRE_VARINT, value);
}

/* Begins a nested message. Pass the result to pf_end. */
static inline size_t pf_begin(struct pf_bytes *to, uint32_t field)
{
    pf_head(to, field, RTL_WIRE_BYTES, 0);
    return to->count;
}

/* Closes the nested message that began at `begun`, by writing its length. */
void pf_end(struct pf_bytes *to, size_t begun);
void pf_append(struct pf_bytes *to, const void *bytes, size_t size);
void pf_text(struct pf_bytes *to, uint32_t field, const char *text);
void pf_real(struct pf_bytes *to, uint32_t field, double value);

struct pf_file {
    struct rtl_output out;
    struct pf_bytes batch;
    struct rtl_worker packer; /* has the rest while it compresses the batch before */
    struct pf_bytes packing, packed;
    void *codec_memory;
};

/* Begins a packet in `batch`; its fields follow. */
size_t pf_packet_begin(struct pf_file *file);
void pf_packet_end(struct pf_file *file, size_t begun);
/* Whether all has gone well so far. */
bool pf_file_check(struct pf_file *file, struct rtl_error *err);
bool pf_file_commit(struct pf_file *file, struct rtl_error *err);
void pf_file_release(struct pf_file *file);

#endif
