/* The sizes and times of a matched world's collectives, and which rank holds them up. */
#ifndef RTL_ANALYSIS_COLLECTIVES_MEASURES_H
#define RTL_ANALYSIS_COLLECTIVES_MEASURES_H

#include "analysis/collectives/world.h"

/* A kind of collective that no rank leaves before all have come. */
struct rtl_collective_kind {
    const char *names;
    bool is_sized_by_output;
    int passes; /* over the bus, each of (n - 1) / n of the data */
};

/* NULL for any other kind. */
const struct rtl_collective_kind *rtl_collective_kind_of(const struct rtl_world *world,
                                                         const struct rtl_message *message);
bool rtl_synchronises(const struct rtl_world *world, const struct rtl_collective *collective);
bool rtl_is_uneven_all_to_all(const struct rtl_world *world,
                              const struct rtl_collective *collective);
const char *rtl_group_name(const struct rtl_world *world, rtl_str name);

/* Takes the next number off a list such as "[0, 2]"; RTL_UNKNOWN at its end. */
int64_t rtl_next_listed(const char **list);

/* In 2^20 bytes; NAN if the type or the count is not known. */
double rtl_megabytes(const struct rtl_world *world, const struct rtl_message *message,
                     int64_t elements);
/* In 2^30 bytes a second. */
double rtl_bandwidth(double megabytes, int64_t ns);

struct rtl_measures {
    int64_t first_start_ns, last_start_ns, first_end_ns, last_end_ns;
    int64_t delay_ns; /* from the last rank but one to arrive until the last */
    int64_t shortest_ns, longest_ns;
    double mean_ns, mean_wait_ns;
    uint32_t first_rank, last_rank; /* to arrive */
};

/* When the ranks began and ended a collective, on the world's clock. */
struct rtl_measures rtl_measure(const struct rtl_world *world,
                                const struct rtl_collective *collective);

/* A rank's part in the collectives that synchronise. */
struct rtl_punctuality {
    uint32_t rank;
    int64_t collectives, times_first, times_last;
    int64_t wait_ns, kernel_ns;
    int64_t delay_ns; /* that it alone cost the others, in all */
};

/* One for each rank. The caller frees them; NULL when out of memory. */
struct rtl_punctuality *rtl_punctuality_of(const struct rtl_world *world);
/* The rank that is late far more than any other, or NULL. */
const struct rtl_punctuality *rtl_straggler(const struct rtl_world *world,
                                            const struct rtl_punctuality *ranks);

#endif
