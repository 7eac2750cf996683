/* Memory in use: its peak and whose it was, its growth, and what led up to running out of it. */
#include "analysis/memory/holders.h"
#include "analysis/statistics.h"
#include "analysis/steps/steps.h"
#include "model/cell.h"
#include "model/fields.h"
#include "sheets/sheet.h"

#include <inttypes.h>
#include <stdio.h>

enum { PERIODS = 16, ROWS_TO_SHOW = 12, LEAD_UP = 10 };
enum sheet { BY_OPERATOR, BY_LINE, BY_STACK, POOLS, OVER_TIME, STEPS, FAILURES, SHEETS };

#define GPU_COLUMN                                               \
    {                                                            \
        "gpu", RTL_COL_INTEGER, "its number; empty for the host" \
    }
#define HOLDER_COLUMNS(what)                                                                     \
    {                                                                                            \
        GPU_COLUMN,                                                                              \
            {"at", RTL_COL_TEXT,                                                                 \
             "peak; out of memory, the first time; or growth, for blocks that the middle steps " \
             "made "                                                                             \
             "and never freed"},                                                                 \
            {"held_bytes", RTL_COL_BYTES, "then"},                                               \
            {"percent", RTL_COL_PERCENT, "of all that was allocated then, or of the growth"},    \
            {"blocks", RTL_COL_INTEGER, "how many; empty for what is older than the trace"},     \
        {                                                                                        \
            "name", RTL_COL_TEXT, what                                                           \
        }                                                                                        \
    }

static const struct rtl_column holder_columns[RTL_HOLDINGS][6] = {
    HOLDER_COLUMNS("the outermost operator, or else the range, that allocated them"),
    HOLDER_COLUMNS("the line of your own code that did"),
    HOLDER_COLUMNS("the stack that did, from the innermost frame")};

static const struct rtl_column pool_columns[] = {
    GPU_COLUMN,
    {"pid", RTL_COL_INTEGER, "of PyTorch's allocator; empty for the runtime's, over all processes"},
    {"peak_allocated_bytes", RTL_COL_BYTES, "the most that was in use at once"},
    {"peak_ms", RTL_COL_MS, "when, as --start counts"},
    {"peak_reserved_bytes", RTL_COL_BYTES, "the most that PyTorch held, in use or cached"},
    {"unused_at_peak_bytes", RTL_COL_BYTES, "reserved but not in use, at the peak"},
    {"allocated_bytes", RTL_COL_BYTES, "at the end"},
    {"reserved_bytes", RTL_COL_BYTES, "at the end"},
    {"largest_free_block_bytes", RTL_COL_BYTES, "within what is reserved, in a snapshot"},
    {"segments", RTL_COL_INTEGER, "that are reserved, in a snapshot"},
    {"events", RTL_COL_INTEGER, "on record"},
    {"growth_bytes", RTL_COL_BYTES, "the median change from one step's end to the next one's"}};

static const struct rtl_column period_columns[] = {
    GPU_COLUMN,
    {"start_ms", RTL_COL_MS, "of a sixteenth of the time, as --start counts"},
    {"least_allocated_bytes", RTL_COL_BYTES, "in it"},
    {"most_allocated_bytes", RTL_COL_BYTES, "in it"},
    {"most_reserved_bytes", RTL_COL_BYTES, "in it"}};

static const struct rtl_column step_columns[] = {
    GPU_COLUMN,
    {"step", RTL_COL_INTEGER, "its number, from 0"},
    {"most_allocated_bytes", RTL_COL_BYTES, "in it"},
    {"allocated_bytes", RTL_COL_BYTES, "at its end"},
    {"reserved_bytes", RTL_COL_BYTES, "at its end"},
    {"growth_bytes", RTL_COL_BYTES, "of what is allocated, since the step before"}};

static const struct rtl_column failure_columns[] = {
    GPU_COLUMN,
    {"time_ms", RTL_COL_MS, "as --start counts"},
    {"outcome", RTL_COL_TEXT, "failed; or held, for the last blocks before the first failure"},
    {"asked_bytes", RTL_COL_BYTES, "its size"},
    {"allocated_bytes", RTL_COL_BYTES, "after it"},
    {"reserved_bytes", RTL_COL_BYTES, "after it"},
    {"name", RTL_COL_TEXT, "the line, operator or range that asked"}};

struct adding {
    struct rtl_sheet_input *input;
    struct rtl_trace *trace;
    const struct rtl_steps *steps;
    int64_t origin_ns;
    struct rtl_table *tables[SHEETS];
    bool has_names[RTL_HOLDINGS];
    /* Of the pool at hand. */
    const struct rtl_pool *pool;
    const struct rtl_entry *entries;
    char place[64];
};

/* Returns the largest that has a name: a line, if there is one. */
static struct rtl_holder add_holders(struct adding *adding, const char *at, size_t first,
                                     size_t end, size_t last)
{
    struct rtl_holder largest = {0};
    for (enum rtl_holding by = 0; by < RTL_HOLDINGS; by++) {
        struct rtl_table *table = adding->tables[by];
        struct rtl_holders holders = {0};
        int64_t all = 0;
        table->out_of_memory |=
            !rtl_find_holders(adding->trace, adding->pool, first, end, last, by, &holders);
        for (size_t i = 0; i < holders.count; i++)
            all = rtl_add_capped(all, holders.items[i].bytes);
        const struct rtl_holder older = {rtl_trace_string(adding->trace, "(before the trace)"),
                                         first || !all ? 0 : adding->entries[last].allocated - all,
                                         RTL_UNKNOWN};
        all += RTL_MAX(older.bytes, 0);
        bool is_first = by != RTL_BY_STACK, shows_older = older.bytes > 0;
        for (size_t i = 0; i < holders.count || shows_older;) {
            const bool is_older =
                shows_older && (i == holders.count || older.bytes > holders.items[i].bytes);
            const struct rtl_holder *holder = is_older ? &older : &holders.items[i++];
            const bool is_named = holder->name && !is_older;
            shows_older &= !is_older;
            adding->has_names[by] |= is_named;
            largest = is_named && is_first ? *holder : largest;
            is_first &= !is_named;
            rtl_table_integer(table, adding->pool->gpu);
            rtl_table_text(table, at);
            rtl_table_integer(table, holder->bytes);
            rtl_table_real(table, rtl_percent(holder->bytes, all));
            rtl_table_integer(table, holder->blocks);
            rtl_table_text_or_empty(table, rtl_trace_text(adding->trace, holder->name));
        }
        free(holders.items);
    }
    return largest;
}

struct extremes {
    int64_t least, most, most_reserved;
};

/* Of entries [first, end), and the one before them. */
static struct extremes extremes_of(const struct adding *adding, size_t first, size_t end)
{
    struct extremes found = {INT64_MAX, RTL_UNKNOWN, RTL_UNKNOWN};
    for (size_t i = first - (first > 0); i < end; i++) {
        found.least = RTL_MIN(found.least, adding->entries[i].allocated);
        found.most = RTL_MAX(found.most, adding->entries[i].allocated);
        found.most_reserved = RTL_MAX(found.most_reserved, adding->entries[i].reserved);
    }
    return found;
}

static void add_periods(struct adding *adding)
{
    struct rtl_table *table = adding->tables[OVER_TIME];
    const int64_t start_ns = adding->entries->time_ns,
                  each_ns = (adding->entries[adding->pool->entries.count - 1].time_ns - start_ns) /
                                PERIODS +
                            1;
    for (int64_t at = start_ns; each_ns > 1 && at < start_ns + PERIODS * each_ns; at += each_ns) {
        /* A snapshot begins with all its older blocks at once. */
        const struct extremes found =
            extremes_of(adding, rtl_entries_before(adding->pool, at + (at == start_ns)),
                        rtl_entries_before(adding->pool, at + each_ns));
        const int64_t cells[] = {adding->pool->gpu, at - adding->origin_ns, found.least, found.most,
                                 found.most_reserved};
        for (size_t i = 0; i < RTL_COUNT(cells); i++)
            rtl_table_integer(table, cells[i]);
    }
}

static size_t entries_up_to_step(const struct adding *adding, size_t step)
{
    const struct rtl_step *steps = adding->steps->list.items;
    return rtl_entries_before(adding->pool, step + 1 < adding->steps->list.count
                                                ? steps[step + 1].start_ns
                                                : steps[step].end_ns + 1);
}

/* Returns the median growth, or RTL_UNKNOWN. */
static int64_t add_steps(struct adding *adding)
{
    const size_t count = adding->steps->list.count;
    struct rtl_table *table = adding->tables[STEPS];
    RTL_ARRAY(double) growths = {0};
    size_t first =
        count ? rtl_entries_before(adding->pool, adding->steps->list.items->start_ns) : 0;
    for (size_t step = 0, end; step < count; step++, first = end) {
        if (!(end = entries_up_to_step(adding, step)))
            continue;
        const struct rtl_entry *last = &adding->entries[end - 1];
        const int64_t growth =
            step && first ? last->allocated - adding->entries[first - 1].allocated : RTL_UNKNOWN;
        const int64_t cells[] = {
            adding->pool->gpu, (int64_t)step,  extremes_of(adding, RTL_MIN(first, end), end).most,
            last->allocated,   last->reserved, growth};
        for (size_t i = 0; i < RTL_COUNT(cells); i++)
            rtl_table_integer(table, cells[i]);
        table->out_of_memory |= growth != RTL_UNKNOWN && !RTL_PUSH(&growths, (double)growth);
    }
    const int64_t growth =
        growths.count
            ? llround(rtl_nth_least(growths.items, growths.count, (growths.count - 1) / 2))
            : RTL_UNKNOWN;
    free(growths.items);
    return growth;
}

static void add_request(struct adding *adding, const struct rtl_entry *entry)
{
    struct rtl_table *table = adding->tables[FAILURES];
    const rtl_str line = rtl_holder_of(adding->trace, entry, RTL_BY_LINE);
    rtl_table_integer(table, adding->pool->gpu);
    rtl_table_integer(table, entry->time_ns - adding->origin_ns);
    rtl_table_text(table, entry->has_failed ? "failed" : "held");
    rtl_table_integer(table, entry->bytes);
    rtl_table_integer(table, entry->allocated);
    rtl_table_integer(table, entry->reserved);
    rtl_table_text_or_empty(
        table, rtl_trace_text(adding->trace,
                              line ? line : rtl_holder_of(adding->trace, entry, RTL_BY_OPERATOR)));
}

/* ", of which 1.20 GiB is from model.py:12 in forward", or "". */
static const char *share_of(struct adding *adding, struct rtl_holder holder)
{
    rtl_cell_buffer size;
    return rtl_trace_text(
        adding->trace, holder.name ? rtl_trace_format(adding->trace, "; %s is from %.200s",
                                                      rtl_format_bytes((double)holder.bytes, size),
                                                      rtl_trace_text(adding->trace, holder.name))
                                   : 0);
}

static void add_failures(struct adding *adding)
{
    const size_t count = adding->pool->entries.count;
    size_t failure = 0;
    while (failure < count && !adding->entries[failure].has_failed)
        failure++;
    if (failure == count)
        return;
    size_t first = failure;
    for (int left = LEAD_UP; first && left;)
        left -= adding->entries[--first].freed > failure;
    for (size_t i = first; i < count; i++)
        if (i < failure ? adding->entries[i].freed > failure : adding->entries[i].has_failed)
            add_request(adding, &adding->entries[i]);
    const struct rtl_entry *entry = &adding->entries[failure];
    const int64_t unused = entry->reserved == RTL_UNKNOWN ? 0 : entry->reserved - entry->allocated;
    rtl_cell_buffer texts[3];
    rtl_book_headline(adding->input->book,
                      "%s ran out of memory when it was asked for %s, with %s in use%s.",
                      adding->place, rtl_format_bytes((double)entry->bytes, texts[0]),
                      rtl_format_bytes((double)entry->allocated, texts[1]),
                      share_of(adding, add_holders(adding, "out of memory", 0, failure, failure)));
    if (unused >= entry->bytes)
        rtl_book_headline(adding->input->book,
                          "Another %s was reserved, but in pieces too small; try "
                          "PYTORCH_HIP_ALLOC_CONF=expandable_segments:True.",
                          rtl_format_bytes((double)unused, texts[2]));
}

static void add_pool(struct adding *adding)
{
    const struct rtl_pool *pool = adding->pool;
    const size_t count = pool->entries.count, steps = adding->steps->list.count;
    const struct rtl_entry *peak = &adding->entries[pool->peak],
                           *last = &adding->entries[count - 1];
    const struct rtl_fields fields = rtl_slice_fields(adding->trace, last->slice);
    const int64_t growth = add_steps(adding),
                  reserved = extremes_of(adding, 0, count).most_reserved,
                  unused = peak->reserved == RTL_UNKNOWN ? RTL_UNKNOWN
                                                         : peak->reserved - peak->allocated;
    const int64_t cells[] = {pool->gpu,
                             pool->pid ? pool->pid : RTL_UNKNOWN,
                             peak->allocated,
                             peak->time_ns - adding->origin_ns,
                             reserved,
                             unused,
                             last->allocated,
                             last->reserved,
                             rtl_integer_field(fields, RTL_MEANS_LARGEST_FREE, RTL_UNKNOWN),
                             rtl_integer_field(fields, RTL_MEANS_SEGMENTS, RTL_UNKNOWN),
                             rtl_integer_field(fields, RTL_MEANS_EVENT_COUNT, (int64_t)count),
                             growth};
    rtl_cell_buffer texts[2];
    for (size_t i = 0; i < RTL_COUNT(cells); i++)
        rtl_table_integer(adding->tables[POOLS], cells[i]);
    add_periods(adding);
    add_failures(adding);
    rtl_book_headline(adding->input->book, "%s peaks at %s (%" PRId64 " bytes) allocated%s.",
                      adding->place, rtl_format_bytes((double)peak->allocated, texts[0]),
                      peak->allocated,
                      share_of(adding, add_holders(adding, "peak", 0, pool->peak + 1, pool->peak)));
    if (unused > 0 && peak->allocated >= 0)
        rtl_book_headline(adding->input->book, "Of the %s reserved then, %s (%.0f%%) is unused.",
                          rtl_format_bytes((double)peak->reserved, texts[0]),
                          rtl_format_bytes((double)unused, texts[1]),
                          rtl_percent(unused, peak->reserved));
    if (growth > 0 && steps > 2 && entries_up_to_step(adding, 0))
        rtl_book_headline(
            adding->input->book, "It grows by %s a step%s.",
            rtl_format_bytes((double)growth, texts[0]),
            share_of(adding, add_holders(adding, "growth", entries_up_to_step(adding, 0),
                                         entries_up_to_step(adding, steps - 2),
                                         entries_up_to_step(adding, steps - 1) - 1)));
}

static bool add_tables(struct adding *adding)
{
    static const struct {
        enum sheet sheet;
        const char *name;
        const struct rtl_column *columns;
        size_t column_count;
    } sheets[] = {{POOLS, "memory", RTL_COLUMNS(pool_columns)},
                  {FAILURES, "out_of_memory", RTL_COLUMNS(failure_columns)},
                  {BY_OPERATOR, "memory_by_operator", RTL_COLUMNS(holder_columns[RTL_BY_OPERATOR])},
                  {BY_LINE, "memory_by_line", RTL_COLUMNS(holder_columns[RTL_BY_LINE])},
                  {BY_STACK, "memory_by_stack", RTL_COLUMNS(holder_columns[RTL_BY_STACK])},
                  {STEPS, "memory_steps", RTL_COLUMNS(step_columns)},
                  {OVER_TIME, "memory_over_time", RTL_COLUMNS(period_columns)}};
    for (size_t i = 0; i < SHEETS; i++) {
        struct rtl_table *table = adding->tables[sheets[i].sheet] = rtl_book_add(
            adding->input->book, sheets[i].name, sheets[i].columns, sheets[i].column_count);
        if (!table)
            return false;
        table->rows_to_show = sheets[i].sheet == OVER_TIME ? PERIODS : ROWS_TO_SHOW;
        table->is_detail = sheets[i].sheet == POOLS || sheets[i].sheet == BY_STACK;
    }
    return true;
}

static bool add_pools(struct adding *adding, const struct rtl_ledger *ledger)
{
    struct rtl_book *book = adding->input->book;
    const size_t headlines = book->headlines.count;
    if (!add_tables(adding))
        return false;
    for (size_t i = 0; i < ledger->pools.count; i++) {
        const struct rtl_pool *pool = adding->pool = &ledger->pools.items[i];
        adding->entries = pool->entries.items;
        snprintf(adding->place, sizeof adding->place, pool->gpu < 0 ? "The host" : "GPU %" PRId64,
                 pool->gpu);
        add_pool(adding);
    }
    for (enum sheet sheet = 0; sheet < SHEETS; sheet++)
        if (sheet <= BY_STACK ? !adding->has_names[sheet] : !rtl_table_rows(adding->tables[sheet]))
            rtl_book_drop(book, adding->tables[sheet]);
    if (adding->input->list->is_exhaustive)
        book->headlines.count = headlines;
    else if (!adding->has_names[RTL_BY_LINE])
        rtl_book_remark(book,
                        "memory_by_line is left out: the allocations have no stacks; record with "
                        "`rtl trace --stacks`, or PyTorch's with_stack=True");
    return true;
}

static bool add(struct rtl_sheet_input *input, struct rtl_error *err)
{
    struct adding adding = {input, input->trace, .origin_ns = rtl_selection_origin(input->trace)};
    struct rtl_ledger ledger = {0};
    bool ok = rtl_ledger_build(&ledger, input->trace, err);
    if (ok && ledger.pools.count)
        ok =
            (adding.steps = rtl_sheet_find_steps(input, err)) &&
            ((add_pools(&adding, &ledger) && !input->trace->out_of_memory) || rtl_fail_memory(err));
    else if (ok && !input->list->is_exhaustive)
        ok = rtl_fail(
            err,
            "%s: the trace has no allocations; record them with `rtl trace "
            "--memory-allocation-trace`, PyTorch's profile_memory=True, or its memory snapshot",
            input->trace->path);
    rtl_ledger_free(&ledger);
    return ok;
}

static bool is_wanted(const struct rtl_sheet_input *input)
{
    return !input->options->compat;
}

const struct rtl_sheet rtl_sheet_memory_use = {
    .name = "memory", .need = RTL_NEEDS_NOTHING, .wanted = is_wanted, .add = add};
