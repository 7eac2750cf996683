/* GPU time by call stack or by operator, as a tree. It can hold two runs, matched by their names.
 */
#ifndef RTL_ANALYSIS_FLAME_H
#define RTL_ANALYSIS_FLAME_H

#include "analysis/steps/steps.h"

enum rtl_flame_key { RTL_FLAME_BY_OPERATOR, RTL_FLAME_BY_STACK, RTL_FLAME_KEYS };

struct rtl_flame_time {
    int64_t ns, calls;
};

/* Each comes after its parent. Node 0 is all of the work. */
struct rtl_flame_node {
    uint32_t parent;
    rtl_str name;         /* among the flame's `names` */
    const char *category; /* static */
    bool is_work;
    struct rtl_flame_time all[2], in_steps[2]; /* by run */
    int64_t longest_ns, longest_start_ns;      /* of an op in the last run that has one */
    size_t longest_run;
};

/* A zeroed one is empty. */
struct rtl_flame {
    RTL_ARRAY(struct rtl_flame_node) nodes;
    struct rtl_strtab names;
    struct rtl_map children; /* by parent and name */
    bool has_callers;        /* the work has stacks, or operators or ranges, as the key asks */
    bool out_of_memory;
};

struct rtl_flame_run {
    struct rtl_trace *trace;       /* loaded, and through rtl_find_stacks */
    size_t index;                  /* 0 or 1 */
    const struct rtl_steps *steps; /* or NULL */
    const rtl_str *operators;      /* by op, for those whose stack has none; or NULL */
    bool ignores_lines;            /* which move between two versions of a program */
};

void rtl_flame_add(struct rtl_flame *flame, enum rtl_flame_key key,
                   const struct rtl_flame_run *run);
void rtl_flame_free(struct rtl_flame *flame);

#endif
