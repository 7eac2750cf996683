/* Gives events their typed fields (model/fields.h), from each format's words for them. */
#include "read/common/fields.h"

#include "model/links.h"
#include "model/memory.h"
#include "read/common/range_text.h"
#include "read/common/words.h"
#include "text/letters.h"
#include "text/number.h"

struct word {
    const char *key;
    enum rtl_meaning meaning;
};

/* PyTorch's, XLA's and rocprofv3's. `rtl merge` adds the rank. */
static const struct word keys[] = {
    {"External id", RTL_MEANS_EXTERNAL_ID},
    {"Input Dims", RTL_MEANS_INPUT_DIMS},
    {"Input dims", RTL_MEANS_INPUT_DIMS},
    {"Input type", RTL_MEANS_INPUT_TYPES},
    {"Input Strides", RTL_MEANS_INPUT_STRIDES},
    {"Concrete Inputs", RTL_MEANS_INPUT_VALUES},
    {"Call stack", RTL_MEANS_CALLERS},
    {"Sequence number", RTL_MEANS_SEQUENCE},
    {"Fwd thread id", RTL_MEANS_FORWARD_THREAD},
    {"Total Allocated", RTL_MEANS_BYTES_IN_USE},
    {"Total Reserved", RTL_MEANS_BYTES_RESERVED},
    {"Bytes", RTL_MEANS_BYTES_ADDED},
    {"Addr", RTL_MEANS_BLOCK},
    {"Largest Free Block", RTL_MEANS_LARGEST_FREE},
    {"Segments", RTL_MEANS_SEGMENTS},
    {"Events", RTL_MEANS_EVENT_COUNT},
    {"wait_on_stream", RTL_MEANS_AWAITED_STREAM},
    {"wait_on_cuda_event_record_corr_id", RTL_MEANS_AWAITED_CALL},
    {"Device Id", RTL_MEANS_DEVICE},
    {"Process Group Name", RTL_MEANS_GROUP_NAME},
    {"Process Group Ranks", RTL_MEANS_GROUP_MEMBERS},
    {"Collective name", RTL_MEANS_COLLECTIVE_KIND},
    {"dtype", RTL_MEANS_ELEMENT_TYPE},
    {"In split size", RTL_MEANS_SPLITS_IN},
    {"Out split size", RTL_MEANS_SPLITS_OUT},
    {"Group size", RTL_MEANS_GROUP_SIZE},
    {"In msg nelems", RTL_MEANS_ELEMENTS_IN},
    {"Out msg nelems", RTL_MEANS_ELEMENTS_OUT},
    {"Seq", RTL_MEANS_GROUP_SEQUENCE},
    {"rank", RTL_MEANS_RANK},
    {"hlo_module", RTL_MEANS_HLO_MODULE},
    {"hlo_op", RTL_MEANS_HLO_INSTRUCTION},
    {"program_id", RTL_MEANS_PROGRAM_ID},
    {"kernel", RTL_MEANS_KERNEL_NAME},
    {"stream_ID", RTL_MEANS_STREAM},
    {"operation", RTL_MEANS_OPERATION},
};

/* These stand alone, or in the one text "name=value name=value" that a database keeps. */
static const struct word rccl_words[] = {
    {"comm", RTL_MEANS_COMMUNICATOR}, {"ranks", RTL_MEANS_COMMUNICATOR_SIZE},
    {"rank", RTL_MEANS_RANK},         {"peer", RTL_MEANS_PEER},
    {"count", RTL_MEANS_SEND_COUNT},  {"received", RTL_MEANS_RECEIVE_COUNT},
    {"type", RTL_MEANS_DATA_TYPE},
};
static const struct word memory_words[] = {
    {"bytes", RTL_MEANS_BYTES}, {"address", RTL_MEANS_ADDRESS}, {"queue", RTL_MEANS_QUEUE},
    {"flags", RTL_MEANS_FLAGS}, {"gpu", RTL_MEANS_GPU},
};

static struct rtl_arg integer_field(enum rtl_meaning meaning, int64_t value)
{
    return (struct rtl_arg){0, RTL_ARG_INT, (uint8_t)meaning, .integer = value};
}

static struct rtl_arg text_field(struct rtl_trace *trace, enum rtl_meaning meaning,
                                 enum rtl_arg_type type, struct rtl_span text)
{
    return (struct rtl_arg){0, (uint8_t)type, (uint8_t)meaning,
                            .text = rtl_trace_text(trace, rtl_trace_intern_span(trace, text))};
}

static const char *joined_arguments(const struct rtl_trace *trace, const struct rtl_slice *slice)
{
    const struct rtl_arg *all = rtl_trace_find_arg(trace, slice->args, slice->arg_count, "args");
    return all && all->type == RTL_ARG_TEXT ? all->text : NULL;
}

static struct rtl_span value_in(const char *joined, const char *key)
{
    const size_t size = strlen(key);
    for (const char *at = joined; at; at = strchr(at, ' ')) {
        at += *at == ' ';
        if (strncmp(at, key, size) == 0 && at[size] == '=')
            return (struct rtl_span){at + size + 1, strcspn(at + size + 1, " ")};
    }
    return (struct rtl_span){0};
}

static size_t derive_words(struct rtl_trace *trace, const struct rtl_slice *slice,
                           const struct word *words, size_t word_count, struct rtl_arg *derived)
{
    const char *joined = joined_arguments(trace, slice);
    size_t count = 0;
    for (const struct word *word = words; word < words + word_count; word++) {
        const struct rtl_arg *own =
            rtl_trace_find_arg(trace, slice->args, slice->arg_count, word->key);
        const struct rtl_span text =
            !own ? value_in(joined, word->key)
                 : rtl_span_of(own->type == RTL_ARG_TEXT ? own->text : NULL);
        int64_t number;
        if (own && own->type == RTL_ARG_INT)
            derived[count++] = integer_field(word->meaning, own->integer);
        else if (text.size && word->meaning == RTL_MEANS_DATA_TYPE)
            derived[count++] = text_field(trace, word->meaning, RTL_ARG_TEXT, text);
        else if (rtl_parse_integer(text, &number))
            derived[count++] = integer_field(word->meaning, number);
    }
    return count;
}

/* A function's parameter may be stream, hStream or the like. */
static size_t derive_handles(const struct rtl_trace *trace, const struct rtl_slice *call,
                             struct rtl_arg *derived)
{
    static const struct word endings[] = {{"tream=", RTL_MEANS_STREAM}, {"vent=", RTL_MEANS_EVENT}};
    const char *joined = call->arg_count ? joined_arguments(trace, call) : NULL;
    size_t count = 0;
    for (size_t i = 0; joined && i < RTL_COUNT(endings); i++) {
        const char *found = strstr(joined, endings[i].key);
        if (found)
            derived[count++] =
                integer_field(endings[i].meaning, strtoll(found + strlen(endings[i].key), NULL, 0));
    }
    return count;
}

static size_t derive_operator(struct rtl_trace *trace, const struct rtl_slice *range,
                              struct rtl_arg *derived)
{
    const struct rtl_span message = rtl_trace_span(trace, range->name);
    const struct rtl_range_text parsed = rtl_parse_range_text(message);
    if (parsed.name.size == message.size)
        return 0;
    derived[0] = text_field(trace, RTL_MEANS_OPERATOR_NAME, RTL_ARG_TEXT, parsed.name);
    derived[1] = integer_field(RTL_MEANS_SEQUENCE, parsed.sequence);
    derived[2] = text_field(trace, RTL_MEANS_INPUT_DIMS, RTL_ARG_JSON, parsed.sizes);
    return 2 + (parsed.sizes.size > 0);
}

static size_t derive_allocation(struct rtl_trace *trace, const struct rtl_slice *slice,
                                struct rtl_arg *derived)
{
    const char *category = rtl_trace_text(trace, slice->category),
               *name = rtl_trace_text(trace, slice->name);
    const bool is_scratch = strcmp(category, RTL_SCRATCH_CATEGORY) == 0;
    if (!is_scratch && strcmp(category, RTL_ALLOCATION_CATEGORY) != 0)
        return 0;
    const bool frees = strstr(name, "FREE"), is_virtual = strstr(name, "VMEM");
    *derived = integer_field(RTL_MEANS_MEMORY_OPERATION,
                             !is_scratch ? (frees ? RTL_FREE : RTL_ALLOCATE) + is_virtual
                             : strstr(name, "RECLAIM") ? RTL_SCRATCH_RECLAIM
                                                       : RTL_SCRATCH_ALLOCATE + frees);
    return 1 + derive_words(trace, slice, memory_words, RTL_COUNT(memory_words), derived + 1);
}

size_t rtl_derive_fields(struct rtl_trace *trace, const struct rtl_slice *slice,
                         struct rtl_arg *derived)
{
    if (slice->kind == RTL_SLICE_MARKER)
        return derive_operator(trace, slice, derived);
    if (slice->kind == RTL_SLICE_OTHER)
        return derive_allocation(trace, slice, derived);
    if (slice->domain == RTL_DOMAIN_RCCL)
        return derive_words(trace, slice, rccl_words, RTL_COUNT(rccl_words), derived);
    return rtl_is_runtime_call(slice) ? derive_handles(trace, slice, derived) : 0;
}

static void append_derived(struct rtl_trace *trace, struct rtl_slice *slice)
{
    struct rtl_arg derived[RTL_MOST_DERIVED];
    const size_t count = rtl_derive_fields(trace, slice, derived);
    struct rtl_arg *all =
        count ? rtl_arena_alloc(&trace->arena, (slice->arg_count + count) * sizeof *all) : NULL;
    trace->out_of_memory |= count && !all;
    if (!all)
        return;
    for (size_t i = 0; i < slice->arg_count + count; i++)
        all[i] = i < slice->arg_count ? slice->args[i] : derived[i - slice->arg_count];
    slice->args = all;
    slice->derived_count = (uint8_t)count;
}

static void type_slices(struct rtl_trace *trace)
{
    /* A trace has few categories, so a small table of recent answers nearly always serves. */
    struct {
        rtl_str category;
        uint8_t flags;
    } recent[251] = {0};
    const bool has_joined_arguments = rtl_strtab_find(&trace->strings, "args", strlen("args"));
    for (size_t i = 0; i < trace->slices.count; i++) {
        struct rtl_slice *slice = &trace->slices.items[i];
        __typeof__(recent[0]) *known = &recent[slice->category % RTL_COUNT(recent)];
        if (known->category != slice->category) {
            const struct rtl_span text = rtl_trace_span(trace, known->category = slice->category);
            known->flags = rtl_letters_match(text, "cpu_op|Operator")   ? RTL_SLICE_OPERATOR
                           : rtl_letters_match(text, "python_function") ? RTL_SLICE_FRAME
                                                                        : 0;
        }
        if (slice->kind == RTL_SLICE_OTHER && known->flags)
            slice->flags |= known->flags;
        else if (!slice->derived_count && (has_joined_arguments || !rtl_is_runtime_call(slice)))
            append_derived(trace, slice);
    }
}

bool rtl_is_counter_name(struct rtl_span name)
{
    /* AMD's basic counters begin with their block, and many derived ones with their unit. */
    static const char beginnings[] =
        "SQ_|SQC_|SQG_|TA_|TD_|TCP_|TCC_|TCA_|GRBM_|GRBMSE_|CPC_|CPF_|CPG_|SPI_|SPIS_|SPIC_|GDS_|"
        "GL1A_|GL1C_|GL2A_|GL2C_|GCEA_|GUS_|ATC_|RPB_|SDMA_|UMC_|CHA_|CHC_|"
        "FETCH_SIZE|WRITE_SIZE|FetchSize|WriteSize|Wavefronts|VALU|SALU|VFetch|SFetch|VWrite|Flat|"
        "LDS|Lds|GDS|GPUBusy|GPU_UTIL|L2Cache|MemUnit|MemWrites|WriteUnit|ALUStalled|MeanOccupancy|"
        "Occupancy|Mfma|TOTAL_|";
    /* NVIDIA's have their unit, two underscores, and a roll-up such as .sum. */
    if (rtl_span_has(rtl_span_after(name, "__"), ".") && !rtl_span_has(name, " "))
        return true;
    const char *rest = beginnings;
    for (struct rtl_span beginning;
         !rtl_span_has(name, " ") && rtl_next_alternative(&rest, &beginning);)
        if (beginning.size && name.size >= beginning.size &&
            memcmp(name.data, beginning.data, beginning.size) == 0)
            return true;
    return false;
}

/* A timeline has counters among a kernel's other args, and rocprof's has every number as text. */
static void type_counters(struct rtl_trace *trace)
{
    RTL_ARRAY(bool) is_seen = {0};
    for (struct rtl_span rest = rtl_span_of(rtl_trace_property(trace, RTL_COUNTERS_PROPERTY));
         rest.size;)
        rtl_trace_declare(trace, rtl_trace_intern_span(trace, rtl_span_take_until(&rest, ' ')),
                          RTL_MEANS_COUNTER);
    for (size_t i = 0; i < trace->ops.count; i++) {
        const struct rtl_op *op = &trace->ops.items[i];
        for (size_t at = 0; op->kind == RTL_OP_KERNEL && at < op->arg_count; at++) {
            struct rtl_arg *arg = (struct rtl_arg *)&op->args[at];
            double value;
            if (!RTL_EXTEND(&is_seen, (size_t)arg->key + 1)) {
                trace->out_of_memory = true;
                break;
            }
            if (!is_seen.items[arg->key] && rtl_is_counter_name(rtl_trace_span(trace, arg->key)))
                rtl_trace_declare(trace, arg->key, RTL_MEANS_COUNTER);
            is_seen.items[arg->key] = true;
            if (arg->type == RTL_ARG_TEXT && rtl_arg_meaning(trace, arg) == RTL_MEANS_COUNTER &&
                rtl_parse_real(rtl_span_of(arg->text), &value))
                *arg = (struct rtl_arg){arg->key, RTL_ARG_REAL, .real = value};
            trace->was_counted |= rtl_counter_value(trace, arg, &value);
        }
    }
    free(is_seen.items);
}

bool rtl_type_events(struct rtl_trace *trace, struct rtl_error *err)
{
    for (size_t i = 0; i < RTL_COUNT(keys); i++)
        rtl_trace_declare(trace, rtl_strtab_find(&trace->strings, keys[i].key, strlen(keys[i].key)),
                          keys[i].meaning);
    type_slices(trace);
    type_counters(trace);
    return !trace->out_of_memory || rtl_fail_memory(err);
}
