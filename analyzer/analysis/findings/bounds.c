/* What the critical path of the judged time is made of. */
#include "analysis/findings/checker.h"

struct walk {
    struct checker *checker;
    struct rtl_map places; /* by name: 1 + its index among the bounding work */
    struct rtl_map ranks;
};

static void add_work(struct walk *walk, const struct rtl_path_part *part)
{
    struct checker *checker = walk->checker;
    struct rtl_findings *findings = checker->findings;
    const struct rtl_op_roofline *roofline =
        checker->rooflines ? &checker->rooflines[part->op - 1] : &(struct rtl_op_roofline){0};
    const int64_t ns = part->end_ns - part->start_ns;
    uint64_t *place = rtl_map_at(&walk->places, part->name);
    if (place && !*place &&
        RTL_PUSH(&findings->bounding,
                 (struct rtl_bounding_work){part->name, .operator_name = roofline->operator_name}))
        *place = findings->bounding.count;
    checker->trace->out_of_memory |= !place || !*place;
    if (!place || !*place)
        return;
    struct rtl_bounding_work *work = &findings->bounding.items[*place - 1];
    work->ns += ns;
    work->modelled_ns += roofline->estimate ? ns : 0;
    work->least_ns += roofline->estimate ? (double)ns * rtl_roofline_share(roofline) : 0;
}

static void add_part(void *context, const struct rtl_path_part *part)
{
    struct walk *walk = context;
    walk->checker->findings->path_ns[part->time_class] += part->end_ns - part->start_ns;
    if (part->time_class == RTL_TIME_WAITING)
        checker_add_part(walk->checker, &walk->ranks, part->name, part->end_ns - part->start_ns);
    else if (part->edge && part->edge->kind >= RTL_IN_OP)
        add_work(walk, part);
}

static void mark_part(void *context, const struct rtl_path_part *part)
{
    const struct checker *checker = ((struct walk *)context)->checker;
    if (part->edge)
        checker->is_on_path[part->edge - checker->dag->edges.items] = true;
}

static int most_first(const void *left, const void *right)
{
    const struct rtl_bounding_work *a = left, *b = right;
    return a->ns != b->ns ? RTL_ORDER(b->ns, a->ns) : RTL_ORDER(a->name, b->name);
}

void check_paths(struct checker *checker)
{
    struct rtl_findings *findings = checker->findings;
    struct walk walk = {.checker = checker};
    struct rtl_map_slot most = {0};
    for (uint32_t gpu = 0; gpu < checker->trace->gpus.count; gpu++) {
        const uint32_t last = checker->last_ops[gpu];
        for (int follows = gpu != checker->dag->steps.gpu; last && follows < 2; follows++) {
            checker->path.visit = follows ? mark_part : add_part;
            checker->path.context = &walk;
            checker->path.follows_ranks = follows;
            rtl_path_walk(&checker->path, rtl_op_start(last - 1) + 1, findings->start_ns, 0);
        }
    }
    checker->path.context = NULL;
    RTL_SORT(&findings->bounding, most_first);
    findings->awaited_rank = rtl_largest_parts(&walk.ranks, &most, 1) ? (rtl_str)most.key : 0;
    rtl_map_free(&walk.places);
    rtl_map_free(&walk.ranks);
}
