/* Perfetto's TracePackets, built field by field and written in compressed batches. */
#ifndef RTL_EXPORT_PFTRACE_PACKETS_H
#define RTL_EXPORT_PFTRACE_PACKETS_H

#include "base/tasks.h"
#include "io/output.h"
#include "syntax/proto_writer.h"
#include "syntax/trace_packet.h"

enum { PF_SEQUENCE = 1 };

struct pf_file {
    struct rtl_output out;
    struct rtl_pb batch;
    /* The first packets, which stay uncompressed since readers tell the format by them. */
    struct rtl_pb head;
    int64_t time_ns;    /* of the first event written */
    bool lacked_memory; /* to compress */
    struct rtl_tasks packers;
    struct pf_packing {
        struct rtl_pb batch, packed;
    } packings[RTL_MOST_TASKS];
    void *memories[RTL_MOST_TASK_THREADS];
};

/* Begins a packet in `batch`; its fields follow. */
size_t pf_packet_begin(struct pf_file *file);
void pf_packet_end(struct pf_file *file, size_t begun);
/* Whether all has gone well so far. */
bool pf_file_check(struct pf_file *file, struct rtl_error *err);
bool pf_file_commit(struct pf_file *file, struct rtl_error *err);
void pf_file_release(struct pf_file *file);

/* Perfetto counts a mark among the events, so one with no time would make the trace begin at 0. */
void pf_put_mark(const struct pf_file *file, struct rtl_pb *to, const char *name, const char *text);

#endif
