/* What a page shows of the op that is selected. */
#include "analysis/dag/dag.h"
#include "base/sort.h"
#include "model/fields.h"
#include "sheets/page/columns.h"
#include "sheets/sheet.h"

#include <inttypes.h>
#include <stdio.h>

/* The first three find an op. */
enum { TRACK, START, DURATION, FRAME };

static const struct rtl_column columns[] = {
    TEXT("track"),        NUMBER("start"),      NUMBER("duration"),     NUMBER("frame"),
    NUMBER("step"),       NUMBER("critical"),   TEXT("range"),          TEXT("library_call"),
    TEXT("grid"),         TEXT("workgroup"),    TEXT("resources"),      NUMBER("bytes"),
    TEXT("counters"),     TEXT("collective"),   NUMBER("elements"),     TEXT("element_type"),
    NUMBER("group_size"), TEXT("launch_track"), NUMBER("launch_start"), TEXT("launch_call"),
    TEXT("operator"),     TEXT("dims"),         TEXT("types"),          NUMBER("call_time"),
    REAL("flops"),        REAL("moved"),        REAL("least"),          NUMBER("bound_by_compute"),
    TEXT("cause"),        NUMBER("gap"),        TEXT("awaited_track"),  NUMBER("awaited_start"),
    TEXT("awaited_name"), NUMBER("last_rank"),  NUMBER("rank_wait")};

static const struct rtl_column frame_columns[] = {NUMBER("frame"), NUMBER("caller"), TEXT("text"),
                                                  NUMBER("own")};

struct details {
    struct rtl_trace *trace;
    const struct rtl_op_facts *facts;
    const char *const *queue_keys;
    const char **thread_keys;
    struct rtl_keyed order[];
};

/* Native frames of libraries are left out, unless there are no others. */
static uint32_t shown_frame(const struct rtl_trace *trace, uint32_t frame)
{
    return rtl_telling_frame(trace, frame) ? rtl_telling_frame(trace, frame) : frame;
}

static void add_shape(struct rtl_table *table, const struct rtl_shape *shape)
{
    const struct {
        const char *name;
        uint32_t count;
    } uses[] = {{"VGPRs", shape->vgpr},
                {"AGPRs", shape->agpr},
                {"SGPRs", shape->sgpr},
                {"bytes of LDS", shape->lds},
                {"bytes of scratch", shape->scratch}};
    char grid[80] = "", workgroup[48] = "", resources[160] = "";
    if (shape->grid[0])
        snprintf(grid, sizeof grid, "%" PRIu64 " × %" PRIu64 " × %" PRIu64, shape->grid[0],
                 RTL_MAX(shape->grid[1], 1U), RTL_MAX(shape->grid[2], 1U));
    if (shape->workgroup[0])
        snprintf(workgroup, sizeof workgroup, "%u × %u × %u", shape->workgroup[0],
                 RTL_MAX(shape->workgroup[1], 1U), RTL_MAX(shape->workgroup[2], 1U));
    for (size_t i = 0, used = 0; i < RTL_COUNT(uses); i++)
        if (uses[i].count)
            used += (size_t)snprintf(resources + used, sizeof resources - used, "%s%u %s",
                                     used ? ", " : "", uses[i].count, uses[i].name);
    rtl_table_text_or_empty(table, grid);
    rtl_table_text_or_empty(table, workgroup);
    rtl_table_text_or_empty(table, resources);
}

static void add_counters(struct rtl_table *table, const struct rtl_trace *trace,
                         const struct rtl_op *op)
{
    struct rtl_arena arena = {0};
    const char *text = "";
    double value;
    for (size_t i = 0; text && i < op->arg_count; i++)
        if (rtl_counter_value(trace, &op->args[i], &value))
            text = rtl_arena_format(&arena, "%s%s%s %.10g", text, *text ? ", " : "",
                                    rtl_trace_text(trace, op->args[i].key), value);
    table->out_of_memory |= !text;
    rtl_table_text_or_empty(table, text);
    rtl_arena_free(&arena);
}

static void add_message(struct rtl_table *table, struct rtl_fields fields)
{
    rtl_table_text_or_empty(table, rtl_text_field(fields, RTL_MEANS_COLLECTIVE_KIND));
    rtl_table_integer(table, rtl_integer_field(fields, RTL_MEANS_ELEMENTS_IN, RTL_UNKNOWN));
    rtl_table_text_or_empty(table, rtl_text_field(fields, RTL_MEANS_ELEMENT_TYPE));
    rtl_table_integer(table, rtl_integer_field(fields, RTL_MEANS_GROUP_SIZE, RTL_UNKNOWN));
}

static void add_launch(struct rtl_table *table, const struct details *details,
                       const struct rtl_op *op, const struct rtl_op_facts *facts)
{
    const struct rtl_trace *trace = details->trace;
    const struct rtl_slice *call =
        facts->launcher ? &trace->slices.items[facts->launcher - 1] : NULL;
    const bool is_known = call || op->flags & RTL_OP_HAS_LAUNCH;
    rtl_table_text_or_empty(table, is_known ? details->thread_keys[call ? call->thread : op->thread]
                                            : NULL);
    rtl_table_integer(table, is_known ? (call ? call->start_ns : op->launch_ns) - trace->origin_ns
                                      : RTL_UNKNOWN);
    rtl_table_text_or_empty(table, call ? rtl_trace_text(trace, call->name) : NULL);
}

static void add_operator(struct rtl_table *table, const struct rtl_trace *trace,
                         const struct rtl_op_facts *facts)
{
    rtl_table_text_or_empty(table, rtl_trace_text(trace, facts->operator_name));
    rtl_table_text_or_empty(table, rtl_trace_text(trace, facts->dims));
    rtl_table_text_or_empty(table, rtl_trace_text(trace, facts->types));
    rtl_table_integer(table, facts->call_ns ? facts->call_ns : RTL_UNKNOWN);
    rtl_table_real(table, facts->flops);
    rtl_table_real(table, facts->bytes);
    rtl_table_real(table, facts->least_ns);
    rtl_table_integer(table, facts->is_bound_by_compute);
}

static void add_wait(struct rtl_table *table, const struct details *details,
                     const struct rtl_op_facts *facts)
{
    static const char *const causes[1 + RTL_DEPENDENCY_KINDS] = {[1 + RTL_LAUNCHED] = "launch",
                                                                 [1 + RTL_IN_STREAM] = "stream",
                                                                 [1 + RTL_ACROSS_STREAMS] =
                                                                     "event"};
    const struct rtl_trace *trace = details->trace;
    const struct rtl_op *awaited = facts->awaited ? &trace->ops.items[facts->awaited - 1] : NULL;
    rtl_table_text_or_empty(table, causes[facts->cause]);
    rtl_table_integer(table, facts->cause ? facts->gap_ns : RTL_UNKNOWN);
    rtl_table_text_or_empty(table, awaited ? details->queue_keys[awaited->queue] : NULL);
    rtl_table_integer(table, awaited ? awaited->start_ns - trace->origin_ns : RTL_UNKNOWN);
    rtl_table_text_or_empty(table, awaited ? rtl_trace_text(trace, awaited->name) : NULL);
    rtl_table_integer(table, facts->last_rank ? (int64_t)facts->last_rank - 1 : RTL_UNKNOWN);
    rtl_table_integer(table, facts->last_rank ? facts->rank_wait_ns : RTL_UNKNOWN);
}

static void make_row(const void *context, size_t row, struct rtl_table *table)
{
    const struct details *details = context;
    struct rtl_trace *trace = details->trace;
    const struct rtl_op *op = &trace->ops.items[details->order[row].index];
    const struct rtl_op_facts *facts = &details->facts[details->order[row].index];
    const struct rtl_site site = trace->sites.items[op->site];
    rtl_table_text(table, details->queue_keys[op->queue]);
    rtl_table_integer(table, op->start_ns - trace->origin_ns);
    rtl_table_integer(table, op->end_ns - op->start_ns);
    rtl_table_integer(table, shown_frame(trace, site.frame));
    rtl_table_integer(table, facts->step < 0 ? RTL_UNKNOWN : facts->step);
    rtl_table_integer(table,
                      facts->is_critical || facts->has_path ? facts->is_critical : RTL_UNKNOWN);
    rtl_table_text_or_empty(table, rtl_trace_text(trace, op->range));
    rtl_table_text_or_empty(table,
                            rtl_trace_text(trace, rtl_library_call_text(trace, site.library_call)));
    add_shape(table, &trace->shapes.items[op->shape]);
    rtl_table_integer(table, op->flags & RTL_OP_HAS_BYTES ? (int64_t)op->bytes : RTL_UNKNOWN);
    add_counters(table, trace, op);
    add_message(table, rtl_op_fields(trace, op));
    add_launch(table, details, op, facts);
    add_operator(table, trace, facts);
    add_wait(table, details, facts);
}

/* A frame's row is its number. */
static void add_frames(struct rtl_book *book, const struct rtl_trace *trace)
{
    struct rtl_table *table = RTL_PAGE_TABLE(book, "frames", frame_columns);
    for (uint32_t frame = 0; table && frame < trace->frames.count; frame++) {
        const struct rtl_location *location = rtl_frame_location(trace, frame);
        const uint32_t caller = trace->frames.items[frame].caller;
        rtl_table_integer(table, frame);
        rtl_table_integer(table, rtl_telling_frame(trace, frame) ? rtl_telling_frame(trace, caller)
                                                                 : caller);
        rtl_table_text(table, rtl_trace_text(trace, location->name));
        rtl_table_integer(table, location->is_own);
    }
}

static bool find_keys(struct details *details, struct rtl_book *book)
{
    const struct rtl_trace *trace = details->trace;
    bool ok = (details->queue_keys = rtl_page_queue_keys(book, trace)) &&
              (details->thread_keys = (const char **)rtl_arena_alloc(
                   &book->arena, trace->threads.count * sizeof *details->thread_keys));
    for (uint32_t i = 0; ok && i < trace->threads.count; i++)
        ok = (details->thread_keys[i] =
                  rtl_place_of_thread(trace, i, RTL_TRACK_THREAD, &book->arena).key) != NULL;
    return ok;
}

void rtl_page_add_details(struct rtl_sheet_input *input, const struct rtl_op_facts *facts,
                          int64_t least_ns)
{
    struct rtl_trace *trace = input->trace;
    struct rtl_book *book = input->book;
    struct details *details =
        rtl_book_allocate(book, sizeof *details + trace->ops.count * sizeof *details->order, free);
    struct rtl_table *table = RTL_PAGE_TABLE(book, "details", columns);
    size_t count = 0;
    book->out_of_memory |= !details;
    if (!details || !table)
        return;
    details->trace = trace;
    details->facts = facts;
    for (uint32_t i = 0; i < trace->ops.count; i++)
        if (trace->ops.items[i].kind != RTL_OP_OTHER &&
            trace->ops.items[i].end_ns - trace->ops.items[i].start_ns >= least_ns)
            details->order[count++] = (struct rtl_keyed){trace->ops.items[i].start_ns, i};
    book->out_of_memory |= !find_keys(details, book) || !rtl_sort_keyed(details->order, count);
    if (input->options->is_served)
        rtl_table_make_rows(table, (struct rtl_row_maker){count, make_row, .context = details});
    for (size_t row = 0; !input->options->is_served && !book->out_of_memory && row < count; row++)
        make_row(details, row, table);
    add_frames(book, trace);
}

static void copy_row(const struct rtl_table *from, size_t row, struct rtl_table *to)
{
    for (size_t column = 0; to && column < from->columns.count; column++)
        rtl_table_copy_cell(to, from, &rtl_table_row(from, row)[column]);
}

/* The track only tells twins apart: a rank that is joined to others may have another key. */
static size_t find_row(const struct rtl_table *details, const char *track, int64_t start_ns,
                       int64_t duration_ns)
{
    const size_t count = rtl_table_rows(details);
    size_t row = 0, found = SIZE_MAX;
    for (size_t step = count; step; step /= 2)
        while (row + step <= count &&
               rtl_table_row(details, row + step - 1)[START].integer < start_ns)
            row += step;
    for (; row < count && rtl_table_row(details, row)[START].integer == start_ns; row++) {
        const struct rtl_cell *cells = rtl_table_row(details, row);
        if (cells[DURATION].integer == duration_ns &&
            (found == SIZE_MAX || strcmp(rtl_cell_text(details, &cells[TRACK]), track) == 0))
            found = row;
    }
    return found;
}

void rtl_page_copy_details(const struct rtl_book *from, const char *track, int64_t start_ns,
                           int64_t duration_ns, struct rtl_book *to)
{
    enum { CALLER = 1 };
    const struct rtl_table *details = rtl_book_table(from, "details"),
                           *frames = rtl_book_table(from, "frames");
    const size_t row = details ? find_row(details, track, start_ns, duration_ns) : SIZE_MAX;
    if (row == SIZE_MAX)
        return;
    copy_row(details, row, RTL_PAGE_TABLE(to, "details", columns));
    struct rtl_table *stack = RTL_PAGE_TABLE(to, "frames", frame_columns);
    for (int64_t frame = rtl_table_row(details, row)[FRAME].integer; frame;
         frame = rtl_table_row(frames, (size_t)frame)[CALLER].integer)
        copy_row(frames, (size_t)frame, stack);
}
