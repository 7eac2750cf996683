/* Writes the traces of many ranks as one, on one clock. */
#include "rewrite/merge.h"

#include "model/join.h"
#include "model/scan.h"
#include "rewrite/fusion.h"

#include <inttypes.h>
#include <stdio.h>

/* Gives a later cycle the shift and drift of its rank, on its own clock. */
static void follow_rank(const struct rtl_world *world, struct rtl_rank *cycle,
                        enum rtl_alignment alignment)
{
    for (const struct rtl_rank *rank = world->ranks.items;
         rank < world->ranks.items + world->ranks.count; rank++) {
        if (rank->number != cycle->number)
            continue;
        cycle->drift = (struct rtl_drift){rank->drift.rate, rank->drift.from_ns - cycle->shift_ns};
        cycle->shift_ns = rtl_add_capped(cycle->shift_ns, rank->shift_ns);
        cycle->refined_ns = rank->refined_ns;
        cycle->refined_on = rank->refined_on;
    }
    if (alignment == RTL_ALIGN_NOT)
        cycle->shift_ns = 0;
}

/* The ranks, and then the other sources. */
static const struct rtl_rank *part_at(const struct rtl_world *world, size_t index)
{
    return index < world->ranks.count ? &world->ranks.items[index]
                                      : &world->others.items[index - world->ranks.count];
}

static bool align(struct rtl_world *world, enum rtl_alignment alignment, struct rtl_error *err)
{
    if (!rtl_world_match(world, RTL_UNKNOWN, err))
        return false;
    /* A trace is moved as a whole. */
    for (size_t i = 0; i < world->ranks.count; i++)
        world->ranks.items[i].has_own_clock = false;
    if (alignment == RTL_ALIGN_BY_COLLECTIVES)
        rtl_world_refine_clocks(world);
    for (size_t i = 0; alignment == RTL_ALIGN_NOT && i < world->ranks.count; i++)
        world->ranks.items[i].shift_ns = 0;
    for (size_t i = 0; i < world->others.count; i++)
        follow_rank(world, &world->others.items[i], alignment);
    return !world->out_of_memory || rtl_fail_memory(err);
}

static bool fuse(const struct rtl_rank_traces *ranks, bool keeps_frames, const char *path,
                 struct rtl_error *err)
{
    const struct rtl_world *world = &ranks->world;
    struct rtl_fusion_part *parts = calloc(world->ranks.count, sizeof *parts);
    const char *shortfall = NULL;
    for (size_t i = 0; parts && i < world->ranks.count; i++) {
        const struct rtl_rank *rank = &world->ranks.items[i];
        parts[i] = (struct rtl_fusion_part){ranks->paths.items[rank->source], rank->number,
                                            rank->shift_ns};
        shortfall = rank->is_cut_off ? "a rank's file is cut off" : shortfall;
    }
    bool ok = parts ? rtl_fuse(parts, world->ranks.count, keeps_frames, shortfall, path, err)
                    : rtl_fail_memory(err);
    free(parts);
    return ok;
}

/* Records are copied as they stand if that loses nothing: each file is one whole rank, with no
 * drift. */
static bool can_fuse(const struct rtl_rank_traces *ranks, const struct rtl_exporter *exporter)
{
    for (size_t i = 0; i < ranks->world.ranks.count; i++)
        if (ranks->world.ranks.items[i].drift.rate != 0)
            return false;
    return ranks->all_are_chrome_json && exporter == rtl_exporters[0] &&
           !ranks->has_shared_traces && !ranks->world.others.count;
}

static bool join_rank(struct rtl_trace *whole, const struct rtl_rank_traces *ranks,
                      const struct rtl_rank *rank, unsigned unwanted, struct rtl_error *err)
{
    struct rtl_trace *part = NULL;
    bool ok = rtl_run_read(&ranks->list.runs.items[rank->source], unwanted, &part, err) &&
              rtl_trace_load(part, err) &&
              rtl_trace_join(whole, part, rank->number, rank->shift_ns, rank->drift, err);
    rtl_trace_destroy(part);
    return ok;
}

static bool join(const struct rtl_rank_traces *ranks, const struct rtl_exporter *exporter,
                 bool keeps_frames, const char *path, struct rtl_book *book, struct rtl_error *err)
{
    const struct rtl_world *world = &ranks->world;
    struct rtl_trace *whole = rtl_trace_create(ranks->paths.items[0]);
    bool *is_joined = calloc(ranks->paths.count, sizeof *is_joined);
    bool ok = (whole && is_joined) || rtl_fail_memory(err);
    for (size_t i = 0; ok && i < world->ranks.count + world->others.count; i++) {
        const struct rtl_rank *rank = part_at(world, i);
        ok = is_joined[rank->source] ||
             join_rank(whole, ranks, rank, keeps_frames ? 0 : RTL_UNWANTED_FRAMES, err);
        is_joined[rank->source] = true;
    }
    if (ok) {
        char world_size[32];
        snprintf(world_size, sizeof world_size, "%" PRId64, world->world_size);
        rtl_trace_set_property(whole, "world_size", world_size);
        whole->format = "merged";
        ok = rtl_export(exporter, whole, &(struct rtl_export_options){.path = path}, err);
    }
    for (size_t i = 0; ok && i < whole->warnings.count; i++)
        rtl_book_warn(book, "warning: %s", rtl_trace_text(whole, whole->warnings.items[i]));
    free(is_joined);
    rtl_trace_destroy(whole);
    return ok;
}

static void add_offsets(const struct rtl_rank_traces *ranks, struct rtl_book *book)
{
    static const struct rtl_column columns[] = {
        {"rank", RTL_COL_INTEGER, "the rank"},
        {"offset_ns", RTL_COL_INTEGER, "what was added to its times"},
        {"wall_clock_ns", RTL_COL_INTEGER, "the part that its date gave"},
        {"refined_ns", RTL_COL_INTEGER, "the part that collectives gave"},
        {"collectives", RTL_COL_INTEGER, "how many of them it shares with the ranks before"},
        {"drift_ppm", RTL_COL_REAL, "how much its clock was sped up, in millionths"},
        {"host", RTL_COL_TEXT, "its machine"},
        {"trace", RTL_COL_TEXT, "its file"},
    };
    struct rtl_table *table = rtl_book_add(book, "offsets", columns, RTL_COUNT(columns));
    for (size_t i = 0; table && i < ranks->world.ranks.count + ranks->world.others.count; i++) {
        const struct rtl_rank *rank = part_at(&ranks->world, i);
        const int64_t numbers[] = {rank->number, rank->shift_ns, rank->shift_ns - rank->refined_ns,
                                   rank->refined_ns, (int64_t)rank->refined_on};
        for (size_t at = 0; at < RTL_COUNT(numbers); at++)
            rtl_table_integer(table, numbers[at]);
        rtl_table_real(table, 1e6 * rank->drift.rate);
        rtl_table_text(table, rtl_world_text(&ranks->world, rank->host));
        rtl_table_text(table, ranks->paths.items[rank->source]);
    }
}

bool rtl_merge(struct rtl_rank_traces *ranks, const struct rtl_merge_options *options,
               struct rtl_book *book, struct rtl_error *err)
{
    if (!align(&ranks->world, options->alignment, err) ||
        !(can_fuse(ranks, options->exporter)
              ? fuse(ranks, options->keeps_frames, options->path, err)
              : join(ranks, options->exporter, options->keeps_frames, options->path, book, err)))
        return false;
    add_offsets(ranks, book);
    for (size_t i = 0; i < ranks->world.problems.count; i++)
        rtl_book_aside(book, "%s", rtl_world_text(&ranks->world, ranks->world.problems.items[i]));
    return rtl_book_check(book, err);
}
