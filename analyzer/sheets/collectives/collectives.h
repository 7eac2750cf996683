/* The sheets of a job of many ranks. */
#ifndef RTL_SHEETS_COLLECTIVES_COLLECTIVES_H
#define RTL_SHEETS_COLLECTIVES_COLLECTIVES_H

#include "analysis/collectives/measures.h"
#include "model/table.h"
#include "options/options.h"

struct rtl_collective_options {
    struct rtl_texts statistics;       /* none means mean, median, min and max */
    int64_t world_size, gpus_per_node; /* or RTL_UNKNOWN */
    bool heat_map, details, no_details;
    bool charts; /* add what a page draws */
    /* Of the one trace that has all the ranks, and the page's timeline; else NULL. */
    const int64_t *origin_ns;
};

extern const struct rtl_option rtl_collective_option_rows[];
/* Fails on an unknown statistic, or on options that contradict each other. */
bool rtl_collective_options_check(const struct rtl_collective_options *options,
                                  struct rtl_error *err);

/*
 * Matches a job whose ranks are numbered, and adds its sheets. Some make their rows as they are
 * read, so the book takes the job over, whatever the outcome.
 */
bool rtl_add_collective_sheets(struct rtl_world *world,
                               const struct rtl_collective_options *options, bool compat,
                               struct rtl_book *book, struct rtl_error *err);

/* For a page. A lack of memory is noted in the book. */
void rtl_add_rank_charts(const struct rtl_world *world, const int64_t *origin_ns,
                         struct rtl_book *book);

#endif
