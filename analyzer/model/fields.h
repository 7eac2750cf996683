/*
 * The typed fields of an event that only some events have, such as an operator's shapes.
 *
 * Each is an arg whose meaning a reader has set, so analysis asks for a meaning and never for a
 * key, and parses no text. read/common/fields.c has each format's words for them.
 */
#ifndef RTL_MODEL_FIELDS_H
#define RTL_MODEL_FIELDS_H

#include "model/trace.h"

enum rtl_meaning {
    RTL_MEANS_NOTHING,
    RTL_MEANS_COUNTER,     /* of a kernel: a hardware counter, whose name is the key; any number */
    RTL_MEANS_SITE,        /* of a slice: an index into the trace's sites */
    RTL_MEANS_EXTERNAL_ID, /* PyTorch's, which ties work to a call that has no correlation */

    /* Of an operator. Inputs are JSON lists, with one item for each argument. */
    RTL_MEANS_INPUT_DIMS,
    RTL_MEANS_INPUT_TYPES,
    RTL_MEANS_INPUT_STRIDES,
    RTL_MEANS_INPUT_VALUES,
    RTL_MEANS_SEQUENCE,       /* autograd's number, which each forward thread counts by itself */
    RTL_MEANS_FORWARD_THREAD, /* of a backward operator: autograd's number for that thread */
    RTL_MEANS_CALLERS,        /* for model/stacks.h: old releases' text of the Python stack */
    RTL_MEANS_OPERATOR_NAME,  /* of a range whose message says more than that */

    /* Of a collective's kernel. */
    RTL_MEANS_GROUP_NAME,
    RTL_MEANS_GROUP_MEMBERS,
    RTL_MEANS_COLLECTIVE_KIND,
    RTL_MEANS_ELEMENT_TYPE,
    RTL_MEANS_SPLITS_IN,
    RTL_MEANS_SPLITS_OUT,
    RTL_MEANS_GROUP_SIZE,
    RTL_MEANS_ELEMENTS_IN,
    RTL_MEANS_ELEMENTS_OUT,
    RTL_MEANS_GROUP_SEQUENCE, /* its number among its group's, the same on all ranks */
    RTL_MEANS_RANK,           /* of a call of RCCL too: in its communicator */

    /* Of a kernel of XLA. */
    RTL_MEANS_HLO_MODULE,
    RTL_MEANS_HLO_INSTRUCTION,
    RTL_MEANS_PROGRAM_ID,

    /* Of a call of the runtime. */
    RTL_MEANS_KERNEL_NAME,
    RTL_MEANS_STREAM,
    RTL_MEANS_EVENT,
    RTL_MEANS_OPERATION, /* rocprofv3's number for the function */

    /* Of the GPU's own note of a wait for an event, which has the correlation of its call. */
    RTL_MEANS_AWAITED_STREAM,
    RTL_MEANS_AWAITED_CALL, /* the correlation of the call that recorded the event */

    /* Of a call of RCCL. */
    RTL_MEANS_COMMUNICATOR,
    RTL_MEANS_COMMUNICATOR_SIZE,
    RTL_MEANS_PEER,
    RTL_MEANS_SEND_COUNT,
    RTL_MEANS_RECEIVE_COUNT,
    RTL_MEANS_DATA_TYPE,

    /* Of an allocation or a free; model/memory.h gathers them. */
    RTL_MEANS_MEMORY_OPERATION,
    RTL_MEANS_BYTES,
    RTL_MEANS_ADDRESS,
    RTL_MEANS_QUEUE,
    RTL_MEANS_FLAGS,
    RTL_MEANS_GPU,

    /* Of an event of PyTorch's allocator. */
    RTL_MEANS_BYTES_IN_USE,
    RTL_MEANS_BYTES_RESERVED,
    RTL_MEANS_BYTES_ADDED, /* negative for a free */
    RTL_MEANS_BLOCK,       /* its address */
    RTL_MEANS_DEVICE,      /* -1 for the host */

    /* Of its snapshot. */
    RTL_MEANS_LARGEST_FREE,
    RTL_MEANS_SEGMENTS,
    RTL_MEANS_EVENT_COUNT,
};

/* An event's args, with those that its reader has derived. It borrows them. */
struct rtl_fields {
    const struct rtl_trace *trace;
    const struct rtl_arg *args;
    size_t count;
};

static inline struct rtl_fields rtl_op_fields(const struct rtl_trace *trace,
                                              const struct rtl_op *op)
{
    return (struct rtl_fields){trace, op->args, op->arg_count};
}

static inline struct rtl_fields rtl_slice_fields(const struct rtl_trace *trace,
                                                 const struct rtl_slice *slice)
{
    return (struct rtl_fields){trace, slice->args, (size_t)slice->arg_count + slice->derived_count};
}

static inline enum rtl_meaning rtl_arg_meaning(const struct rtl_trace *trace,
                                               const struct rtl_arg *arg)
{
    if (arg->meaning || arg->key >= trace->meanings.count)
        return (enum rtl_meaning)arg->meaning;
    return (enum rtl_meaning)trace->meanings.items[arg->key];
}

/* `otherwise`, or NULL, if the event has no such field of that type. */
int64_t rtl_integer_field(struct rtl_fields fields, enum rtl_meaning meaning, int64_t otherwise);
const char *rtl_text_field(struct rtl_fields fields, enum rtl_meaning meaning);
const char *rtl_json_field(struct rtl_fields fields, enum rtl_meaning meaning);

/* Whether an op's arg is a hardware counter. If so, it gives its value. */
bool rtl_counter_value(const struct rtl_trace *trace, const struct rtl_arg *arg, double *value);

/* For readers: every arg with this key means this. A lack of memory is noted in the trace. */
void rtl_trace_declare(struct rtl_trace *trace, rtl_str key, enum rtl_meaning meaning);

#endif
