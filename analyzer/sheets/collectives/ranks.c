/* The sheets with rows for each rank. */
#include "model/cell.h"
#include "sheets/collectives/view.h"
#include "text/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* One rank's kernels with one message. */
struct line {
    uint32_t rank, message, collective;
    int64_t count, sum_ns, min_ns, max_ns;
    double mean_ns, squares;
};

struct lines {
    RTL_ARRAY(struct line) all;
};

static bool add_lines_of(const struct rtl_world *world, uint32_t index, struct lines *lines)
{
    const struct rtl_rank *rank = &world->ranks.items[index];
    struct rtl_map numbers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rank->calls.count; i++) {
        const struct rtl_comm_call *call = &rank->calls.items[i];
        uint64_t *number = rtl_map_at(&numbers, call->message);
        ok = number &&
             (*number || RTL_PUSH(&lines->all, (struct line){index, call->message, call->collective,
                                                             .min_ns = INT64_MAX}));
        if (!ok || !RTL_ARRAY_HAS_ITEMS(&lines->all))
            break;
        *number = *number ? *number : lines->all.count;
        struct line *line = &lines->all.items[*number - 1];
        int64_t ns = call->end_ns - call->start_ns;
        double from_mean = (double)ns - line->mean_ns;
        line->sum_ns = rtl_add_capped(line->sum_ns, ns);
        line->min_ns = RTL_MIN(line->min_ns, ns);
        line->max_ns = RTL_MAX(line->max_ns, ns);
        line->mean_ns += from_mean / (double)++line->count;
        line->squares += from_mean * ((double)ns - line->mean_ns);
    }
    rtl_map_free(&numbers);
    return ok;
}

static int longest_first(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return a->sum_ns != b->sum_ns ? RTL_ORDER(b->sum_ns, a->sum_ns)
                                  : RTL_ORDER(rtl_map_pair(a->rank, a->collective),
                                              rtl_map_pair(b->rank, b->collective));
}

static void add_line(const struct rtl_world_view *view, struct rtl_table *table,
                     const struct line *line)
{
    const struct rtl_world *world = &view->world;
    const struct rtl_message *message = rtl_world_message(world, line->message);
    rtl_table_integer(table, world->ranks.items[line->rank].number);
    rtl_add_group_cells(world, table, message);
    rtl_table_integer(table, message->elements_in);
    rtl_table_integer(table, message->elements_out);
    rtl_add_world_text(world, table, message->splits_in);
    rtl_add_world_text(world, table, message->splits_out);
    rtl_table_integer(table, message->stream);
    rtl_table_real(table, rtl_megabytes(world, message, message->elements_in));
    rtl_table_real(table, rtl_megabytes(world, message, message->elements_out));
    rtl_table_integer(table, line->sum_ns);
    rtl_table_real(table, (double)line->sum_ns / (double)line->count);
    rtl_table_real(table, line->count > 1 ? sqrt(line->squares / (double)(line->count - 1)) : NAN);
    rtl_table_integer(table, line->min_ns);
    rtl_table_integer(table, line->max_ns);
    rtl_table_integer(table, line->count);
    rtl_add_node_cell(view, table, line->rank);
    if (view->spans)
        rtl_add_span_cell(view, table, world->collectives.items[line->collective].group);
    rtl_add_world_text(world, table, message->kernel);
}

void rtl_add_kernel_summary(const struct rtl_world_view *view, const char *name)
{
    static const struct rtl_column
        columns[] =
            {
                {"rank", RTL_COL_INTEGER, "the rank; 0 in the report of one file"},
                RTL_GROUP_COLUMNS,
                {"In msg nelems", RTL_COL_INTEGER, "elements sent"},
                {"Out msg nelems", RTL_COL_INTEGER, "elements received"},
                {"In split size", RTL_COL_TEXT, "how those sent divide among the ranks"},
                {"Out split size", RTL_COL_TEXT, "how those received do"},
                {"stream", RTL_COL_INTEGER, "the kernel's stream"},
                {"In msg size (MB)_first", RTL_COL_REAL, "sent, in 2^20 bytes"},
                {"Out msg size (MB)_first", RTL_COL_REAL, "received, in 2^20 bytes"},
                {"dur_sum", RTL_COL_US, "the summed duration"},
                {"dur_mean", RTL_COL_US, "the mean duration"},
                {"dur_std", RTL_COL_US, "its standard deviation, over n - 1"},
                {"dur_min", RTL_COL_US, "the shortest"},
                {"dur_max", RTL_COL_US, "the longest"},
                {"operation_count", RTL_COL_INTEGER, "kernels"},
            },
        kernel = {"kernel", RTL_COL_TEXT,
                  "the kernel's name, where the kind of collective is not on record"};
    struct rtl_table *table = rtl_book_add(view->book, name, columns, RTL_COUNT(columns));
    struct lines lines = {0};
    if (!table)
        return;
    rtl_add_node_columns(view, table, true, true);
    rtl_table_add_columns(table, &kernel, 1);
    for (uint32_t i = 0; i < view->world.ranks.count; i++)
        table->out_of_memory |= !add_lines_of(&view->world, i, &lines);
    RTL_SORT(&lines.all, longest_first);
    for (size_t i = 0; i < lines.all.count; i++)
        add_line(view, table, &lines.all.items[i]);
    if (!table->out_of_memory && !rtl_table_has_values(table, (int)table->columns.count - 1))
        rtl_table_remove_column(table, kernel.name);
    free(lines.all.items);
}

static void add_tenths(struct rtl_table *table, double value)
{
    rtl_table_real(table, rint(value * 10) / 10);
}

static int least_waiting_first(const void *left, const void *right)
{
    const struct rtl_punctuality *a = left, *b = right;
    return a->wait_ns != b->wait_ns ? RTL_ORDER(a->wait_ns, b->wait_ns)
                                    : RTL_ORDER(a->rank, b->rank);
}

static void name_straggler(const struct rtl_world_view *view, const struct rtl_punctuality *ranks)
{
    const struct rtl_punctuality *late = rtl_straggler(&view->world, ranks);
    rtl_cell_buffer each, total;
    if (!late) {
        rtl_book_headline(view->book, "No rank stands out as late in %zu collectives.",
                          view->synchronising.count);
        return;
    }
    const struct rtl_rank *rank = &view->world.ranks.items[late->rank];
    rtl_book_headline(view->book,
                      "Rank %" PRId64 "%s%s holds the others up: it comes last to %" PRId64
                      " of its %" PRId64 " collectives, by %s on average and %s in all.",
                      rank->number, rank->host ? " on " : "",
                      rtl_world_text(&view->world, rank->host), late->times_last, late->collectives,
                      rtl_format_duration((double)late->delay_ns / (double)late->times_last, each),
                      rtl_format_duration((double)late->delay_ns, total));
}

void rtl_add_stragglers(const struct rtl_world_view *view)
{
    static const struct rtl_column columns[] =
        {
            {"rank", RTL_COL_INTEGER, "the rank; the one that waits least is first"},
            {"total_wait_time_us", RTL_COL_REAL, "how long it waited for the last rank, in all"},
            {"mean_wait_time_us", RTL_COL_REAL, "and in each collective"},
            {"times_arrived_last", RTL_COL_INTEGER, "collectives that it was last to"},
            {"times_arrived_first", RTL_COL_INTEGER, "and first to"},
            {"pct_arrived_last", RTL_COL_PERCENT,
             "the share of its collectives that it was last to"},
            {"num_collectives", RTL_COL_INTEGER,
             "the synchronising collectives that it took part in"},
            {"total_nccl_dur_us", RTL_COL_REAL, "its time in collectives of any kind"},
        },
                                   delays[] = {
                                       {"total_delay_us", RTL_COL_US,
                                        "how long all the others waited for it alone"},
                                       {"mean_delay_us", RTL_COL_US,
                                        "the same, each time that it was last"},
                                   };
    const struct rtl_world *world = &view->world;
    struct rtl_table *table =
        view->synchronising.count
            ? rtl_book_add(view->book, "straggler_summary", columns, RTL_COUNT(columns))
            : NULL;
    if (!table)
        return;
    struct rtl_punctuality *ranks = rtl_punctuality_of(world);
    table->out_of_memory |= !ranks;
    if (!ranks)
        return;
    rtl_add_node_columns(view, table, true, false);
    rtl_table_add_columns(table, delays, RTL_COUNT(delays));
    if (world->ranks.count > 1)
        name_straggler(view, ranks);
    rtl_sort(ranks, world->ranks.count, sizeof *ranks, least_waiting_first);
    for (const struct rtl_punctuality *each = ranks; each < ranks + world->ranks.count; each++) {
        if (!each->collectives)
            continue;
        rtl_table_integer(table, world->ranks.items[each->rank].number);
        add_tenths(table, (double)each->wait_ns / 1e3);
        add_tenths(table, (double)each->wait_ns / 1e3 / (double)each->collectives);
        rtl_table_integer(table, each->times_last);
        rtl_table_integer(table, each->times_first);
        add_tenths(table, 100 * (double)each->times_last / (double)each->collectives);
        rtl_table_integer(table, each->collectives);
        const struct rtl_rank *rank = &world->ranks.items[each->rank];
        int64_t all_ns = 0;
        for (size_t i = 0; i < rank->calls.count; i++)
            all_ns =
                rtl_add_capped(all_ns, rank->calls.items[i].end_ns - rank->calls.items[i].start_ns);
        add_tenths(table, (double)all_ns / 1e3);
        rtl_add_node_cell(view, table, each->rank);
        rtl_table_integer(table, each->delay_ns);
        rtl_table_real(table,
                       each->times_last ? (double)each->delay_ns / (double)each->times_last : NAN);
    }
    free(ranks);
}

struct flow {
    double megabytes;
    int64_t count;
};

struct flows {
    RTL_ARRAY(struct flow) by_target;
};

/* A split's place is one in the group, which its list of members turns into a rank. */
static bool add_flows(const struct rtl_world *world, const struct rtl_message *message,
                      struct flows *flows)
{
    const char *splits = rtl_world_text(world, message->splits_in),
               *members = rtl_world_text(world, message->members);
    if (strstr(members, "..."))
        members = "";
    for (int64_t place = 0, elements, target; (elements = rtl_next_listed(&splits)) != RTL_UNKNOWN;
         place++) {
        target = rtl_next_listed(&members);
        target = target == RTL_UNKNOWN || target > RTL_MOST_RANKS ? place : target;
        if (!RTL_EXTEND(&flows->by_target, (size_t)target + 1))
            return false;
        flows->by_target.items[target].megabytes += rtl_megabytes(world, message, elements);
        flows->by_target.items[target].count++;
    }
    return true;
}

void rtl_add_heat_map(const struct rtl_world_view *view)
{
    static const struct rtl_column columns[] = {
        {"src_rank", RTL_COL_INTEGER, "the sender"},
        {"dst_rank", RTL_COL_INTEGER, "the receiver"},
        {"total_sent_MB", RTL_COL_REAL, "2^20 bytes in all"},
        {"avg_sent_MB", RTL_COL_REAL, "in each collective"},
        {"count", RTL_COL_INTEGER, "collectives"},
    };
    const struct rtl_world *world = &view->world;
    struct rtl_table *table =
        rtl_book_add(view->book, "nccl_all2allv_heatmap", columns, RTL_COUNT(columns));
    struct flows flows = {0};
    for (size_t i = 0; table && i < world->ranks.count; i++) {
        const struct rtl_rank *rank = &world->ranks.items[i];
        flows.by_target.count = 0;
        for (size_t at = 0; at < rank->calls.count; at++) {
            const struct rtl_message *message =
                rtl_world_message(world, rank->calls.items[at].message);
            if (strcmp(rtl_world_text(world, message->kind), "all_to_allv") == 0)
                table->out_of_memory |= !add_flows(world, message, &flows);
        }
        for (size_t target = 0; target < flows.by_target.count; target++) {
            const struct flow *flow = &flows.by_target.items[target];
            if (!flow->count)
                continue;
            rtl_table_integer(table, rank->number);
            rtl_table_integer(table, (int64_t)target);
            rtl_table_real(table, flow->megabytes);
            rtl_table_real(table, flow->megabytes / (double)flow->count);
            rtl_table_integer(table, flow->count);
        }
    }
    free(flows.by_target.items);
    if (table && !rtl_table_rows(table))
        rtl_book_remark(view->book,
                        "there is no heat map: no all_to_allv has its split sizes on record");
    rtl_book_drop_last_if_empty(view->book);
}
