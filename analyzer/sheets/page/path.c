/* The steps and their critical path, as lanes of the timeline. */
#include "analysis/dag/path.h"
#include "sheets/page/columns.h"
#include "sheets/sheet.h"

enum { MOST_PARTS_IN_FILE = 100000, MOST_PARTS_SERVED = 400000 };

struct part {
    int64_t start_ns, end_ns;
    uint32_t op; /* 1 + the one that runs, or 0 */
    rtl_str name;
    enum rtl_time_class time_class;
};

struct walk {
    struct rtl_sheet_input *input;
    struct rtl_op_facts *facts;
    RTL_ARRAY(struct part) parts;
    struct rtl_table *table;
};

static void keep_part(void *context, const struct rtl_path_part *part)
{
    struct walk *walk = context;
    const bool runs = part->op && part->edge && part->edge->kind >= RTL_IN_OP;
    const rtl_str doing = part->doing.operator_name ? part->doing.operator_name : part->doing.range;
    if (runs)
        walk->facts[part->op - 1].is_critical = true;
    walk->input->book->out_of_memory |= !RTL_PUSH(
        &walk->parts, (struct part){part->start_ns, part->end_ns, runs ? part->op : 0,
                                    runs || !doing ? part->name : doing, part->time_class});
}

static int by_start(const void *left, const void *right)
{
    return RTL_ORDER(((const struct part *)left)->start_ns, ((const struct part *)right)->start_ns);
}

/* Several parts go by the class that takes most of their time. */
static void add_parts(struct walk *walk, const struct part *first, size_t count,
                      const char *const *keys)
{
    const struct rtl_trace *trace = walk->input->trace;
    const struct rtl_op *op = count == 1 && first->op ? &trace->ops.items[first->op - 1] : NULL;
    int64_t ns[RTL_TIME_CLASSES] = {0};
    enum rtl_time_class most = first->time_class;
    for (const struct part *part = first; part < first + count; part++) {
        ns[part->time_class] = rtl_add_capped(ns[part->time_class], part->end_ns - part->start_ns);
        most = ns[part->time_class] > ns[most] ? part->time_class : most;
    }
    rtl_table_integer(walk->table, first->start_ns - trace->origin_ns);
    rtl_table_integer(walk->table, first[count - 1].end_ns - first->start_ns);
    rtl_table_text(walk->table, rtl_time_class_names[most]);
    rtl_table_text_or_empty(walk->table, count == 1 ? rtl_trace_text(trace, first->name) : NULL);
    rtl_table_integer(walk->table, (int64_t)count);
    rtl_table_text_or_empty(walk->table, op ? keys[op->queue] : NULL);
    rtl_table_integer(walk->table, op ? op->start_ns - trace->origin_ns : RTL_UNKNOWN);
}

static void add_path(struct walk *walk)
{
    static const struct rtl_column columns[] = {
        NUMBER("start"), NUMBER("duration"), TEXT("class"),     TEXT("name"),
        NUMBER("parts"), TEXT("track"),      NUMBER("op_start")};
    struct rtl_book *book = walk->input->book;
    const char *const *keys = rtl_page_queue_keys(book, walk->input->trace);
    const size_t count = walk->parts.count,
                 most = walk->input->options->is_served ? MOST_PARTS_SERVED : MOST_PARTS_IN_FILE;
    if (!count || !keys || !(walk->table = RTL_PAGE_TABLE(book, "path", columns)))
        return;
    RTL_SORT(&walk->parts, by_start);
    const struct part *parts = walk->parts.items;
    const int64_t grain_ns =
        count > most ? (parts[count - 1].end_ns - parts->start_ns) / (int64_t)(most / 4) : 0;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && parts[end].end_ns - parts[first].start_ns < grain_ns;)
            end++;
        add_parts(walk, &parts[first], end - first, keys);
    }
}

static void add_steps(struct rtl_sheet_input *input)
{
    static const struct rtl_column columns[] = {NUMBER("start"), NUMBER("duration"), NUMBER("busy"),
                                                TEXT("phase"), TEXT("marker")};
    const struct rtl_steps *steps = &input->dag->steps;
    struct rtl_table *table =
        input->dag->has_steps ? RTL_PAGE_TABLE(input->book, "step_places", columns) : NULL;
    int64_t start_ns = steps->first_ns;
    for (size_t i = 0; table && i < steps->list.count; i++) {
        const struct rtl_step *step = &steps->list.items[i];
        rtl_table_integer(table, start_ns - input->trace->origin_ns);
        rtl_table_integer(table, step->length_ns);
        rtl_table_integer(table, step->busy_ns);
        rtl_table_text_or_empty(table, rtl_step_phase(&step->load));
        rtl_table_text_or_empty(table, rtl_trace_text(input->trace, step->name));
        start_ns += step->length_ns;
    }
    rtl_book_chart(input->book, (struct rtl_chart){"steps", "Step times", .table = table});
}

bool rtl_page_add_path(struct rtl_sheet_input *input, struct rtl_op_facts *facts,
                       struct rtl_error *err)
{
    struct walk walk = {input, .facts = facts};
    struct rtl_path path = {input->dag, keep_part, .context = &walk};
    const bool ok =
        rtl_path_prepare(&path, err) && (rtl_path_walk_steps(&path) || rtl_fail_memory(err));
    if (ok) {
        add_path(&walk);
        add_steps(input);
    }
    rtl_path_free(&path);
    free(walk.parts.items);
    return ok;
}
