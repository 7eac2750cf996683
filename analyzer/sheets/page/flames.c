/* Flame graphs as tables. */
#include "model/stacks.h"
#include "sheets/page/columns.h"

enum { MOST_NODES = 40000 };

bool rtl_flames_add(struct rtl_flames *flames, const struct rtl_flame_run *run,
                    struct rtl_error *err)
{
    bool ok = rtl_find_stacks(run->trace, err);
    for (enum rtl_flame_key key = 0; ok && key < RTL_FLAME_KEYS; key++) {
        rtl_flame_add(&flames->by_key[key], key, run);
        ok = !(flames->by_key[key].out_of_memory || run->trace->out_of_memory) ||
             rtl_fail_memory(err);
    }
    return ok;
}

void rtl_flames_free(struct rtl_flames *flames)
{
    for (size_t key = 0; key < RTL_FLAME_KEYS; key++)
        rtl_flame_free(&flames->by_key[key]);
}

static const struct rtl_flame_time *times_of(const struct rtl_flame_node *node,
                                             struct rtl_flame_runs runs)
{
    return runs.steps[0] ? node->in_steps : node->all;
}

/* No node is larger than its parent, so those that reach any size are a tree. */
static int64_t size_of(const struct rtl_flame_node *node, struct rtl_flame_runs runs)
{
    return RTL_MAX(times_of(node, runs)[0].ns, times_of(node, runs)[1].ns);
}

static int64_t least_size(const struct rtl_flame *flame, struct rtl_flame_runs runs)
{
    for (int64_t least_ns = 1;; least_ns *= 2) {
        size_t count = 0;
        for (size_t i = 0; i < flame->nodes.count; i++)
            count += size_of(&flame->nodes.items[i], runs) >= least_ns;
        if (count <= MOST_NODES || least_ns > RTL_TIME_LIMIT)
            return least_ns;
    }
}

static void add_nodes(struct rtl_table *table, const struct rtl_flame *flame,
                      struct rtl_flame_runs runs)
{
    const int64_t least_ns = least_size(flame, runs);
    for (size_t i = 0; i < flame->nodes.count; i++) {
        const struct rtl_flame_node *node = &flame->nodes.items[i];
        const char *name = rtl_strtab_text(&flame->names, node->name);
        if (size_of(node, runs) < least_ns)
            continue;
        rtl_table_integer(table, (int64_t)i);
        rtl_table_integer(table, node->parent);
        rtl_table_text_or_empty(table, node->is_work ? NULL : name);
        rtl_table_text_or_empty(table, node->is_work ? name : NULL);
        rtl_table_text_or_empty(table, node->category);
        for (size_t run = 0; run < RTL_COUNT(runs.steps); run++) {
            const double steps = (double)RTL_MAX(runs.steps[run], 1);
            rtl_table_real(table, (double)times_of(node, runs)[run].ns / steps);
            rtl_table_real(table, (double)times_of(node, runs)[run].calls / steps);
        }
        rtl_table_integer(table, (int64_t)node->longest_run);
        rtl_table_integer(table, node->longest_start_ns);
        rtl_table_integer(table, node->longest_ns);
    }
}

void rtl_page_add_flames(struct rtl_book *book, const struct rtl_flames *flames,
                         struct rtl_flame_runs runs)
{
    static const char *const names[RTL_FLAME_KEYS] = {"flame_by_operator", "flame_by_stack"};
    static const struct rtl_column run_columns[] = {TEXT("run"), NUMBER("steps")};
    static const struct rtl_column columns[] = {
        NUMBER("node"),      NUMBER("parent"),      TEXT("caller"),          TEXT("kernel"),
        TEXT("category"),    REAL("time"),          REAL("calls"),           REAL("other_time"),
        REAL("other_calls"), NUMBER("longest_run"), NUMBER("longest_start"), NUMBER("longest")};
    const struct rtl_flame *by_operator = &flames->by_key[RTL_FLAME_BY_OPERATOR];
    if (by_operator->nodes.count < 2 || !size_of(by_operator->nodes.items, runs))
        return;
    struct rtl_table *table = RTL_PAGE_TABLE(book, "flame_runs", run_columns);
    for (size_t run = 0; table && run < RTL_COUNT(runs.names) && runs.names[run]; run++) {
        rtl_table_text(table, runs.names[run]);
        rtl_table_integer(table, runs.steps[run]);
    }
    for (enum rtl_flame_key key = 0; key < RTL_FLAME_KEYS; key++)
        if ((key == RTL_FLAME_BY_OPERATOR || flames->by_key[key].has_callers) &&
            (table = RTL_PAGE_TABLE(book, names[key], columns)))
            add_nodes(table, &flames->by_key[key], runs);
}
