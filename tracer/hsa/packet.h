/* The 64-byte commands of a queue. */
#ifndef RTL_TRACER_PACKET_H
#define RTL_TRACER_PACKET_H

#include "hsa/table.h"

enum { VENDOR_BARRIER_VALUE = 2, VENDOR_EXTENDED_DISPATCH = 3 };

/* Its other fields, from the workgroup to the signal, lie as in an ordinary dispatch. */
struct extended_dispatch {
    uint16_t header;
    uint8_t format, setup;
    uint16_t workgroup[3], reserved;
    uint32_t clusters_x;
    uint16_t clusters_y, clusters_z;
    uint8_t cluster_size[3];
};

union packet {
    uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
    struct extended_dispatch vendor;
};
_Static_assert(sizeof(union packet) == 64, "AQL packets are 64 bytes");

static inline unsigned packet_type(uint16_t header)
{
    return header & 0xff;
}

static inline bool packet_is_vendor(const union packet *packet, unsigned format)
{
    return packet_type(packet->header) == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
           packet->vendor.format == format;
}

static inline bool packet_is_kernel(const union packet *packet)
{
    return packet_type(packet->header) == HSA_PACKET_TYPE_KERNEL_DISPATCH ||
           packet_is_vendor(packet, VENDOR_EXTENDED_DISPATCH);
}

/* How many of `barrier.dep_signal` it may wait for. A barrier-value has its signal in the first. */
static inline unsigned packet_dependencies(const union packet *packet)
{
    const unsigned type = packet_type(packet->header);
    if (type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR)
        return sizeof packet->barrier.dep_signal / sizeof *packet->barrier.dep_signal;
    return packet_is_vendor(packet, VENDOR_BARRIER_VALUE);
}

/* Whether it starts only after all earlier packets of its queue have finished. */
static inline bool packet_is_ordered(const union packet *packet)
{
    return packet->header & 1 << HSA_PACKET_HEADER_BARRIER;
}

/* It has no fences: a kernel's own release comes before its signal, and more would flush caches. */
static inline union packet packet_barrier(bool ordered, hsa_signal_t completion)
{
    uint16_t header = HSA_PACKET_TYPE_BARRIER_AND | ordered << HSA_PACKET_HEADER_BARRIER;
    return (union packet){.barrier = {.header = header, .completion_signal = completion}};
}

#endif
