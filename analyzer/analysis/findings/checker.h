/* What the rules share. A lack of memory is noted in the trace. */
#ifndef RTL_ANALYSIS_FINDINGS_CHECKER_H
#define RTL_ANALYSIS_FINDINGS_CHECKER_H

#include "analysis/dag/changes.h"
#include "analysis/dag/path.h"
#include "analysis/findings/findings.h"

/* One GPU's work, by start. */
struct lane {
    uint32_t gpu;
    const struct rtl_op **ops;
    size_t count;
};

/* What a rule's remedy does to an edge: it takes off so much time, or is one of these. */
#define REMOVES_EDGE INT64_C(-1)
#define HIDES_OP INT64_C(-2)

struct saving {
    const struct rtl_dependency *edge;
    int64_t ns;
};

struct checker {
    struct rtl_findings *findings;
    const struct rtl_dag *dag;
    struct rtl_trace *trace;
    const struct rtl_op_roofline *rooflines;
    bool gaps_are_idle;
    struct rtl_path path;
    bool *is_on_path; /* by edge, of any GPU */
    RTL_ARRAY(struct saving) savings[RTL_RULES];
    uint32_t *last_ops;          /* by GPU: 1 + the one that ends last in the judged time, or 0 */
    struct rtl_map worst_places; /* by rule and culprit: 1 + an index into `worst_cases` */
    RTL_ARRAY(struct rtl_case) worst_cases;
};

static inline bool checker_covers(const struct checker *checker, int64_t start_ns, int64_t end_ns)
{
    return start_ns >= checker->findings->start_ns && end_ns <= checker->findings->end_ns;
}

static inline bool is_tiny_copy(const struct rtl_op *op)
{
    return op->kind == RTL_OP_COPY && op->flags & RTL_OP_HAS_BYTES && op->bytes <= 64 << 10;
}

static inline bool checker_is_on_path(const struct checker *checker,
                                      const struct rtl_dependency *edge)
{
    return checker->is_on_path[edge - checker->dag->edges.items];
}

/* findings.c. The first accepts NULL. So does the second, which notes a case too if the edge is on
 * the path. */
void checker_save(struct checker *checker, enum rtl_rule rule, const struct rtl_dependency *edge,
                  int64_t ns);
void checker_blame(struct checker *checker, enum rtl_rule rule, const struct rtl_dependency *edge,
                   int64_t ns, rtl_str culprit);
void checker_add_case(struct checker *checker, enum rtl_rule rule, struct rtl_case found);
void checker_add_part(struct checker *checker, struct rtl_map *parts, rtl_str name, int64_t ns);
/* Both, for a case that has one culprit. */
void checker_add_case_of(struct checker *checker, enum rtl_rule rule, struct rtl_case found,
                         rtl_str culprit);
/* A finding names its first culprit, so it must lead to a case of that one. */
void checker_choose_worst_cases(struct checker *checker);
/* An edge with the work that it leads to. */
struct rtl_case checker_case_of(const struct checker *checker, const struct rtl_dependency *edge,
                                int64_t ns);

/* bounds.c */
void check_paths(struct checker *checker);

/* host.c */
void check_host(struct checker *checker);

/* idle.c */
void check_idle(struct checker *checker, const struct lane *lane, struct rtl_gpu_idle *idle);

/* work.c */
void check_work(struct checker *checker, const struct lane *lane);

/* outliers.c */
size_t check_warm_up(struct checker *checker); /* how many of the first steps are that */
/* How much the slow steps take over the median. With no times they are as recorded, and noted. */
int64_t check_steps(struct checker *checker, const int64_t *times);
void check_ranks(struct checker *checker);

/* gains.c */
void check_gains(struct checker *checker);

#endif
