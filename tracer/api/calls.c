/* Records a call. One of HIP leaves its id and stream where the kernels that it launches find them.
 */
#include "api/absent.h"
#include "api/communicators.h"
#include "api/frame.h"
#include "api/plans.h"
#include "api/streams.h"
#include "sites/graphs.h"
#include "sites/shapes.h"
#include "sites/sites.h"
#include "spool/signature.h"

enum { HAND_OVER = -1, HIP_SUCCESS = 0, RCCL_IN_PROGRESS = 7, CONFIG_STREAM_WORD = 4 };

static struct stream *stream_in(const struct call_plan *plan, uint64_t handle)
{
    bool per_thread = handle == STREAM_HANDLE_NULL && plan->unnamed_stream == STREAM_PER_THREAD;
    return stream_of(per_thread ? STREAM_HANDLE_PER_THREAD : handle);
}

static uint64_t sum_of_counts(const struct call_frame *frame, const uint64_t *counts)
{
    uint64_t communicator[3] = {0}, sum = 0;
    for (unsigned i = 0; i < frame->plan->word_count && !communicator[1]; i++)
        if (frame->plan->words[i].type == 'C')
            communicator_describe(call_argument(frame, frame->plan->words[i].place), communicator);
    for (uint64_t rank = 0; counts && rank < communicator[1]; rank++)
        sum += counts[rank];
    return sum;
}

/* Returns the call's stream. */
static struct stream *read_arguments(const struct call_frame *frame, uint64_t *words)
{
    const struct call_plan *plan = frame->plan;
    struct stream *stream = NULL;
    for (unsigned i = 0; i < plan->word_count; i++) {
        uint64_t value = call_argument(frame, plan->words[i].place);
        switch (plan->words[i].type) {
        case 'c':
            stream = stream_in(plan, value ? ((uint64_t *)value)[CONFIG_STREAM_WORD] : 0);
            value = stream_number(stream);
            break;
        case 's':
            value = stream_number(stream = stream_in(plan, value));
            break;
        case 'S':
            value = SPOOL_NO_STREAM;
            break;
        case 'C':
            communicator_describe(value, &words[i]);
            i += 2;
            continue;
        case 'v':
            value = sum_of_counts(frame, (const uint64_t *)value);
            break;
        case 'o':
            value = 0;
        }
        words[i] = value;
    }
    if (!stream && plan->domain & SPOOL_HIP && plan->unnamed_stream != STREAM_UNKNOWN)
        stream = stream_in(plan, STREAM_HANDLE_NULL);
    return stream;
}

static struct span record_call(const struct call_plan *plan, const uint64_t *words, uint32_t site)
{
    struct spool_span *record =
        span_begin(SPOOL_CALL, SPOOL_RECORD_CALL, plan->word_count * sizeof *words);
    if (!record)
        return (struct span){0};
    record->head.function = plan->row;
    record->head.site = site;
    /* Or the compiler makes it a string instruction, which is slow to start. */
    volatile uint64_t *to = record->words;
    for (unsigned i = 0; i < plan->word_count; i++)
        to[i] = words[i];
    return span_open(record);
}

/* A server captures its graphs long before anyone wants a trace of them. */
static bool wants_sites(void)
{
    return !pause_holds(thread_id()) || streams_are_capturing();
}

static __attribute__((noinline)) uint32_t site_of_call(const struct call_plan *plan)
{
    if (!(plan->domain & SPOOL_HIP) || !(wants_sites() || plan->role == ROLE_EDITS_GRAPH))
        return 0;
    const uint32_t stack = plan->has_site && settings.domains & SPOOL_STACKS ? stack_site() : 0;
    if (!self.shape || plan->role != ROLE_SUBMITS)
        return stack;
    const bool is_later = self.shape_is_used;
    self.shape_is_used = true;
    return site_join(stack, self.shape, is_later ? SPOOL_LATER_LAUNCH : SPOOL_FIRST_LAUNCH);
}

/* Only the outermost call counts, as where hipBLAS or MIOpen calls rocBLAS. */
static __attribute__((noinline)) long begin_math(struct call_frame *frame)
{
    const struct call_plan *plan = frame->plan;
    frame->real = call_real_for(plan, frame->stack[-1]);
    if (!(settings.domains & SPOOL_SHAPES) || self.in_calls & plan->library)
        return HAND_OVER;
    self.in_calls |= plan->library;
    self.shape = plan->role != ROLE_OTHER && wants_sites() ? shape_site(frame) : 0;
    self.shape_is_used = false;
    return plan->stack_words;
}

static __attribute__((noinline)) void end_math(const struct call_frame *frame, int32_t status)
{
    self.in_calls &= (uint8_t)~frame->plan->library;
    self.shape = 0;
    if (status == 0)
        shapes_follow(frame);
}

long call_begin(struct call_frame *frame, unsigned row, const uint64_t *stack)
{
    static _Atomic uint64_t graph_launches;
    const struct call_plan *plan = call_plan_of(row);
    if (UNLIKELY(!plan)) {
        frame->real = absent_function(row);
        return HAND_OVER;
    }
    frame->real = plan->real;
    frame->plan = plan;
    frame->stack = stack;
    if (UNLIKELY(plan->domain == SPOOL_SHAPES))
        return begin_math(frame);
    /* A library calls its own exports, and those calls are not the program's. */
    if (!plan->followed || self.in_calls & plan->library)
        return HAND_OVER;
    self.in_calls |= plan->library;
    /* Before the record is begun, as asking RCCL about a communicator may make others. */
    uint64_t words[CALL_MOST_WORDS];
    frame->stream = read_arguments(frame, words);
    const uint32_t site = UNLIKELY(plan->has_site | self.shape) ? site_of_call(plan) : 0;
    frame->span = plan->recorded ? record_call(plan, words, site) : (struct span){0};
    if (plan->domain & SPOOL_HIP) {
        self.call_id = frame->span.id;
        self.stream = stream_number(frame->stream);
        self.site = site;
        self.has_submitted = false;
        if (plan->role == ROLE_LAUNCHES_GRAPH) {
            self.graph_launch = ++graph_launches;
            self.site = graph_replay_site(frame->registers[0], site);
        }
    }
    return plan->stack_words;
}

/* A new stream gets its number even if the call is not on record, as its handle may be an old one.
 */
static void record_results(const struct call_frame *frame)
{
    const struct call_plan *plan = frame->plan;
    for (unsigned i = 0; i < plan->word_count; i++) {
        const char type = plan->words[i].type;
        const uint64_t *result = (const uint64_t *)call_argument(frame, plan->words[i].place);
        if ((type != 'o' && type != 'S') || !result)
            continue;
        const uint64_t value = type == 'S' ? stream_number(stream_created(*result)) : *result;
        if (span_is_at_hand(frame->span))
            frame->span.record->words[i] = value;
    }
}

/* The name may stand for a later version of the function, such as NAME_spt or NAMER0600. */
static void replace_found(const struct call_frame *frame)
{
    const char *name = (const char *)call_argument(frame, frame->plan->name_place);
    void **found = (void **)call_argument(frame, frame->plan->found_place);
    for (unsigned row = 0; name && found && *found && row < CALL_EXPORT_COUNT; row++)
        if (strncmp(call_signature_at(row)->name, name, strlen(name)) == 0)
            *found = call_stand_in(row, *found);
}

/* After a call of HIP that has succeeded. Under capture, a launch submits nothing. */
static void follow_role(const struct call_frame *frame)
{
    const struct call_plan *plan = frame->plan;
    struct stream *stream = frame->stream;
    const uint64_t event =
        plan->event_place == CALL_NO_PLACE ? 0 : call_argument(frame, plan->event_place);
    switch (stream ? plan->role : ROLE_NONE) {
    case ROLE_EDITS_GRAPH:
        graphs_follow(frame, self.site);
        break;
    case ROLE_SUBMITS:
        if (UNLIKELY(stream->capture.serial) && stream_capturer(stream))
            graphs_add_launch(frame, stream_capturer(stream), self.site);
        /* fall through */
    case ROLE_LAUNCHES_GRAPH:
        if (self.has_submitted && frame->span.id)
            strand_add_work(&stream->strand, frame->span.id);
        /* fall through */
    case ROLE_RECORDS_EVENT:
        if (event)
            stream_record_event(stream, event);
        break;
    case ROLE_AWAITS_EVENT:
        stream_await_event(stream, event, frame->span.id);
        break;
    case ROLE_DESTROYS_EVENT:
        stream_forget_event(call_argument(frame, 0));
        break;
    case ROLE_BEGINS_CAPTURE:
        stream_begin_capture(stream);
        break;
    case ROLE_SETS_DEVICE:
        self.device = (uint8_t)call_argument(frame, 0);
        break;
    default:
        break;
    }
}

/* A capture that has gone wrong ends too, with an error. */
static COLD void end_capture(const struct call_frame *frame, int32_t status)
{
    const uint64_t *graph = (const uint64_t *)frame->registers[1];
    stream_end_capture(frame->stream);
    graphs_end_capture(frame->stream, status == HIP_SUCCESS && graph ? *graph : 0);
}

uint64_t call_end(struct call_frame *frame, uint64_t result)
{
    const struct call_plan *plan = frame->plan;
    if (UNLIKELY(plan->domain == SPOOL_SHAPES)) {
        end_math(frame, (int32_t)result);
        return result;
    }
    if (plan->has_results && (int32_t)result == HIP_SUCCESS)
        record_results(frame);
    span_close(frame->span);
    if (plan->domain & SPOOL_HIP) {
        self.call_id = self.graph_launch = 0;
        if (plan->role == ROLE_ENDS_CAPTURE && frame->stream)
            end_capture(frame, (int32_t)result);
        else if ((int32_t)result == HIP_SUCCESS)
            follow_role(frame);
        self.site = 0;
    }
    self.in_calls &= (uint8_t)~plan->library;
    if (plan->domain == SPOOL_RCCL && ((int32_t)result == 0 || (int32_t)result == RCCL_IN_PROGRESS))
        communicators_follow(frame);
    if (UNLIKELY(plan->found_place != CALL_NO_PLACE) && (int32_t)result == HIP_SUCCESS)
        replace_found(frame);
    return result;
}
