/* Puts the graph in order, and gives each edge its length. */
#include "analysis/dag/builder.h"
#include "analysis/statistics.h"

#include <math.h>

enum { DROPPED = RTL_DEPENDENCY_KINDS, MOST_SAMPLES = 1 << 16 };

static bool sort_edges(struct rtl_dag *dag)
{
    const size_t points = dag->times.count;
    struct rtl_dependency *sorted = malloc((dag->edges.count + 1) * sizeof *sorted);
    uint32_t *first = dag->first_edges = calloc(points + 2, sizeof *first);
    if (!sorted || !first || dag->edges.count >= UINT32_MAX) {
        free(sorted);
        return false;
    }
    for (size_t i = 0; i < dag->edges.count; i++)
        first[dag->edges.items[i].to + 2]++;
    for (size_t i = 2; i < points + 2; i++)
        first[i] += first[i - 1];
    for (size_t i = 0; i < dag->edges.count; i++)
        sorted[first[dag->edges.items[i].to + 1]++] = dag->edges.items[i];
    free(dag->edges.items);
    dag->edges.items = sorted;
    dag->edges.capacity = dag->edges.count + 1;
    return true;
}

/* Depth first. Only wrong stamps or wrong guesses make a cycle, and any of its edges may go. */
static bool order_points(struct rtl_dag *dag, bool *has_dropped)
{
    enum { NEW, OPEN, DONE };
    const size_t points = dag->times.count;
    struct visit {
        rtl_point point;
        uint32_t edge;
    };
    RTL_ARRAY(struct visit) stack = {0};
    uint8_t *states = calloc(points + 1, 1);
    rtl_point *next = dag->order = malloc((points + 1) * sizeof *next);
    bool ok = states && next;
    for (rtl_point root = 0; ok && root < points; root++) {
        ok = states[root] || RTL_PUSH(&stack, (struct visit){root, dag->first_edges[root]});
        while (ok && stack.count) {
            struct visit *top = &stack.items[stack.count - 1];
            states[top->point] = OPEN;
            if (top->edge == dag->first_edges[top->point + 1]) {
                states[ *next++ = top->point] = DONE;
                stack.count--;
                continue;
            }
            struct rtl_dependency *edge = &dag->edges.items[top->edge++];
            *has_dropped |= states[edge->from] == OPEN;
            if (states[edge->from] == OPEN)
                edge->kind = DROPPED;
            else if (states[edge->from] == NEW)
                ok = RTL_PUSH(&stack, (struct visit){edge->from, dag->first_edges[edge->from]});
        }
    }
    free(states);
    free(stack.items);
    return ok;
}

static bool remove_dropped(struct rtl_dag *dag)
{
    size_t kept = 0;
    for (size_t i = 0; i < dag->edges.count; i++)
        if (dag->edges.items[i].kind != DROPPED)
            dag->edges.items[kept++] = dag->edges.items[i];
    dag->edges.count = kept;
    free(dag->first_edges);
    dag->first_edges = NULL;
    return sort_edges(dag);
}

static int64_t gap_of(const struct rtl_dag *dag, const struct rtl_dependency *edge)
{
    return dag->times.items[edge->to] - dag->times.items[edge->from];
}

/* The edge that began last, unless the launch had only just been made. */
static const struct rtl_dependency *clear_cause(const struct rtl_dag *dag, rtl_point point)
{
    const struct rtl_dependency *first = &dag->edges.items[dag->first_edges[point]],
                                *end = &dag->edges.items[dag->first_edges[point + 1]],
                                *latest = first;
    for (const struct rtl_dependency *edge = first; edge < end; edge++)
        latest = dag->times.items[edge->from] > dag->times.items[latest->from] ? edge : latest;
    for (const struct rtl_dependency *edge = first; edge < end; edge++)
        if (edge->kind == RTL_LAUNCHED && edge != latest &&
            dag->times.items[latest->from] -
                    RTL_MIN(dag->times.items[edge->from + 1], dag->times.items[latest->from]) <
                CLOCK_SKEW_NS)
            return NULL;
    return first < end ? latest : NULL;
}

/* From the cases in which nothing else can have been the cause; else from the shortest there is. */
static bool find_usual_lengths(struct rtl_dag *dag)
{
    static const int64_t most_ns[RTL_DEPENDENCY_KINDS] = {[RTL_LAUNCHED] = 10000,
                                                          [RTL_IN_STREAM] = 2000,
                                                          [RTL_ACROSS_STREAMS] = 5000,
                                                          [RTL_AWAITED] = 5000,
                                                          [RTL_IN_CALL] = 2000};
    RTL_ARRAY(double) samples[RTL_DEPENDENCY_KINDS] = {0};
    const size_t stride = dag->times.count / MOST_SAMPLES | 1;
    bool ok = true;
    memcpy(dag->usual_ns, most_ns, sizeof most_ns);
    for (size_t i = 0; i < dag->edges.count; i++) {
        const struct rtl_dependency *edge = &dag->edges.items[i];
        if (edge->kind != RTL_IN_CALL)
            dag->usual_ns[edge->kind] =
                RTL_MIN(dag->usual_ns[edge->kind], RTL_MAX(gap_of(dag, edge), 0));
    }
    for (size_t point = 0; ok && point < dag->times.count; point += stride) {
        const struct rtl_dependency *edge = clear_cause(dag, (rtl_point)point);
        if (edge && most_ns[edge->kind] && edge->kind != RTL_IN_CALL &&
            gap_of(dag, edge) < RTL_LONG_GAP_NS)
            ok = RTL_PUSH(&samples[edge->kind], (double)gap_of(dag, edge));
    }
    for (size_t kind = 0; kind < RTL_DEPENDENCY_KINDS; kind++) {
        /* Without launches, most gaps in a stream may be the host's. */
        const size_t count = samples[kind].count, rank = dag->has_launches ? count / 2 : count / 10;
        if (count)
            dag->usual_ns[kind] = llround(fmax(rtl_nth_least(samples[kind].items, count, rank), 0));
        free(samples[kind].items);
    }
    return ok;
}

static void measure_point(struct rtl_dag *dag, rtl_point point)
{
    struct rtl_dependency *first = &dag->edges.items[dag->first_edges[point]],
                          *end = &dag->edges.items[dag->first_edges[point + 1]], *cause = NULL;
    int64_t latest_ns = 0;
    for (struct rtl_dependency *edge = first; edge < end; edge++) {
        const bool is_fixed = edge->kind >= RTL_ARRIVED;
        const int64_t ready_ns =
            dag->times.items[edge->from] + (is_fixed ? edge->ns : dag->usual_ns[edge->kind]);
        edge->ns = RTL_MIN(gap_of(dag, edge), is_fixed ? edge->ns : dag->usual_ns[edge->kind]);
        if (!cause || ready_ns > latest_ns) {
            cause = edge;
            latest_ns = ready_ns;
        }
    }
    if (!cause)
        return;
    const struct rtl_dependency measured = {gap_of(dag, cause), cause->from, point, cause->kind};
    *cause = *first;
    *first = measured;
}

void dag_measure(struct rtl_dag *dag)
{
    bool has_dropped = false;
    const bool ok = sort_edges(dag) && order_points(dag, &has_dropped) &&
                    (!has_dropped || remove_dropped(dag)) && find_usual_lengths(dag);
    for (rtl_point point = 0; ok && point < dag->times.count; point++)
        measure_point(dag, point);
    dag->trace->out_of_memory |= !ok;
}
