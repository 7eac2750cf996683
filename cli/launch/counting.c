/* The hardware counters that a plan asks for, as rtl's own tracer is to collect them. */
#include "launch/counting.h"

#include "analysis/collective.h"
#include "analysis/counters/bounds.h"
#include "launch/aqlprofile.h"
#include "launch/counters.h"
#include "launch/definitions.h"
#include "launch/profiling_gpus.h"
#include "text/escape.h"

static bool open_catalog(const struct plan *plan, struct counting *counting, struct rtl_error *err)
{
    const char *extra = plan->args->extra_counters;
    return profiling_gpus_catalog(&counting->catalog, err) &&
           (!extra || definitions_read(extra, &counting->catalog, &counting->definitions, err));
}

static bool add_list(const struct plan *plan, struct counting *counting, size_t list,
                     struct rtl_error *err)
{
    const bool stands_alone = plan->call.compat && !counting->takes_turns;
    if ((stands_alone || !counting->sets.count) &&
        !RTL_PUSH(&counting->sets, (struct counter_set){0}))
        return rtl_fail_memory(err);
    struct counter_set *set = &counting->sets.items[counting->sets.count - 1];
    size_t next = set->names.list.count;
    counters_of_list(&set->names, plan, list);
    set->groups.first_open = set->groups.list.count;
    for (; next < set->names.list.count; next++) {
        const char *name = set->names.list.items[next];
        if (!rtl_counter_groups_add(&set->groups, &counting->catalog, name, err))
            return strstr(err->message, name) ? false : rtl_error_prefix(err, "%.80s", name);
    }
    return !set->names.out_of_memory || rtl_fail_memory(err);
}

/* A GPU lacks the matrix units of some types. */
static bool add_for_bounds(struct counting *counting, struct rtl_error *err)
{
    struct rtl_recipe recipe;
    if (!counting->sets.count && !RTL_PUSH(&counting->sets, (struct counter_set){0}))
        return rtl_fail_memory(err);
    struct rtl_counter_groups *groups = &counting->sets.items[counting->sets.count - 1].groups;
    groups->first_open = 0;
    for (size_t i = 0; i < RTL_MEASURES; i++)
        if (rtl_recipe_of(&counting->catalog, rtl_measure_counter(i), &recipe,
                          &(struct rtl_error){0}) &&
            !rtl_counter_groups_spread(groups, &recipe, err))
            return false;
    return true;
}

static bool can_take_turns(const struct counter_set *set, struct rtl_error *err)
{
    if (set->groups.spanning)
        return rtl_fail(err,
                        "%s needs more counters than one launch can give, so it cannot take turns",
                        set->groups.spanning);
    return set->groups.list.count <= SPOOL_MOST_GROUPS ||
           rtl_fail(err, "at most %d groups can take turns, and these are %zu", SPOOL_MOST_GROUPS,
                    set->groups.list.count);
}

static bool check_set(const struct counting *counting, const struct counter_set *set,
                      struct rtl_error *err)
{
    if (!set->groups.list.count)
        return rtl_fail(err, "none of the counters is read from the hardware");
    return !counting->takes_turns || can_take_turns(set, err);
}

/* A launcher such as mpirun lets each of its ranks join the job only once. */
static bool needs_one_run(const struct plan *plan, const struct counting *counting)
{
    const struct counter_set *set = counting->sets.items;
    return !plan->call.compat && !counting->takes_turns && plan->rank.size > 1 &&
           set->groups.list.count > 1 && can_take_turns(set, &(struct rtl_error){0});
}

bool counting_prepare(struct plan *plan, struct rtl_error *err)
{
    const struct trace_args *args = plan->args;
    struct counting *counting = plan->counting = calloc(1, sizeof *counting);
    if (!counting)
        return rtl_fail_memory(err);
    counting->turns_by_kernel = args->turns;
    counting->takes_turns = args->turns || counters_take_turns(plan);
    bool ok = open_catalog(plan, counting, err);
    for (size_t list = 1; ok && list <= counters_of_list(NULL, plan, 0); list++)
        ok = add_list(plan, counting, list, err);
    ok = ok && (!args->why || add_for_bounds(counting, err));
    for (size_t i = 0; ok && i < counting->sets.count; i++)
        ok = check_set(counting, &counting->sets.items[i], err);
    if (ok && counting->sets.count && needs_one_run(plan, counting))
        counting->takes_turns = counting->turns_by_kernel = true;
    return ok && aqlprofile_find(args->rocm_root, plan->call.operands, counting->library, err) &&
           (plan->is_left_out || profiling_gpus_are_free(err));
}

void counting_free(struct counting *counting)
{
    if (!counting)
        return;
    for (size_t i = 0; i < counting->sets.count; i++) {
        words_free(&counting->sets.items[i].names);
        rtl_counter_groups_free(&counting->sets.items[i].groups);
    }
    free(counting->sets.items);
    free(counting->catalog.extra.items);
    cJSON_Delete(counting->definitions);
    free(counting);
}

struct spool_counting *counting_of_run(const struct plan *plan, const struct counter_set *set,
                                       size_t run)
{
    const struct counting *counting = plan->counting;
    const struct trace_args *args = plan->args;
    struct spool_counting *told = calloc(1, sizeof *told);
    if (!told)
        return NULL;
    snprintf(told->architecture, sizeof told->architecture, "%s",
             rtl_architecture_names[counting->catalog.architecture]);
    memcpy(told->library, counting->library, sizeof told->library);
    snprintf(told->include, sizeof told->include, "%s", args->why ? args->why : "");
    rtl_collective_pattern(told->waiting, sizeof told->waiting);
    told->group_count = counting->takes_turns ? (uint32_t)set->groups.list.count : 1;
    told->turn = args->group_interval != RTL_UNKNOWN ? (uint32_t)args->group_interval : 1;
    told->turns_by_kernel = counting->turns_by_kernel;
    memcpy(told->groups, &set->groups.list.items[run], told->group_count * sizeof *told->groups);
    if (set->groups.derived.count)
        memcpy(told->derived, set->groups.derived.items, set->groups.derived.count);
    return told;
}

static void print_counter(FILE *file, const struct rtl_counter_catalog *catalog,
                          const struct rtl_counter_definition *counter, bool is_users)
{
    struct rtl_recipe recipe;
    struct rtl_error problem;
    if (!rtl_recipe_of(catalog, counter->name, &recipe, &problem)) {
        if (is_users)
            cli_say("%s cannot be counted: %s", counter->name, problem.message);
        return;
    }
    fprintf(file, "%-40s %-8s ", counter->name,
            counter->formula ? "derived" : recipe.readings->select.block);
    rtl_print_line(file, counter->meaning);
    if (counter->formula) {
        fprintf(file, "%50s= ", "");
        rtl_print_line(file, counter->formula);
    }
}

bool counting_list(const struct plan *plan, FILE *file, struct rtl_error *err)
{
    struct counting *counting = calloc(1, sizeof *counting);
    const bool ok = counting ? open_catalog(plan, counting, err) : rtl_fail_memory(err);
    if (ok)
        fprintf(
            file,
            "\nCounters of %s. A basic one is summed over its block's instances; with _min, _max "
            "or _avr\nit is their least, greatest or mean. A quad-cycle is four cycles.\n\n",
            rtl_architecture_names[counting->catalog.architecture]);
    for (size_t place = 0; ok && place < rtl_counter_places(&counting->catalog); place++) {
        struct rtl_counter_definition counter, used;
        if (rtl_counter_at(&counting->catalog, place, &counter) &&
            rtl_counter_find(&counting->catalog, rtl_span_of(counter.name), &used) &&
            used.name == counter.name)
            print_counter(file, &counting->catalog, &counter,
                          place < counting->catalog.extra.count);
    }
    counting_free(counting);
    return ok;
}
