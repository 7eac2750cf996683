/* The list of what a split wrote, as TraceLens's execution_details. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/output.h"
#include "rewrite/split_plan.h"
#include "syntax/csv_writer.h"
#include "targets/target.h"

static void put_step(struct rtl_output *out, const struct rtl_step *step)
{
    const struct rtl_step_load load = rtl_assumed_load(step);
    rtl_output_format(out,
                      "{\"batch_size\": %" PRId64 ", \"num_requests\": %" PRId64
                      ", \"context_requests\": %" PRId64 ", \"context_sum\": %" PRId64
                      ", \"generation_requests\": %" PRId64 ", \"generation_sum\": %" PRId64 "}",
                      load.batch, rtl_step_requests(&load), load.requests[RTL_PREFILL],
                      load.tokens[RTL_PREFILL], load.requests[RTL_DECODE], load.tokens[RTL_DECODE]);
}

static void put_json(struct rtl_output *out, const struct rtl_split_plan *plan)
{
    rtl_output_char(out, '[');
    for (size_t i = 0; i < plan->pieces.count; i++) {
        const struct rtl_piece *piece = &plan->pieces.items[i];
        const struct rtl_piece_totals totals = rtl_piece_totals(piece->steps, piece->range);
        rtl_output_format(out, "%s\n{\"idx\": %zu, \"output_path\": ", i ? "," : "", piece->number);
        rtl_output_json_string(out, piece->path, strlen(piece->path));
        rtl_output_format(out,
                          ",\n \"event_count\": %" PRId64 ", \"num_gpu_events\": %" PRId64
                          ", \"gpu_duration\": %.3f, \"gpu_busy_duration\": %.3f, \"first_step\": "
                          "%zu,\n \"steps\": [",
                          piece->events, totals.work_count, (double)totals.span_ns / 1e3,
                          (double)totals.work_ns / 1e3, piece->range.first);
        for (size_t at = piece->range.first; at < piece->range.end; at++) {
            rtl_output_text(out, at > piece->range.first ? ",\n  " : "\n  ");
            put_step(out, &piece->steps->list.items[at]);
        }
        rtl_output_format(
            out,
            "],\n \"phase\": {\"num_prefill\": %" PRId64 ", \"num_prefilldecode\": %" PRId64
            ", \"num_decode\": %" PRId64 ", \"avg_bs\": %" PRId64 ", \"avg_conc\": %" PRId64 "}}",
            totals.prefill, totals.mixed, totals.decode, totals.mean_batch, totals.mean_requests);
    }
    rtl_output_text(out, "\n]\n");
}

static void put_csv(struct rtl_output *out, const struct rtl_split_plan *plan)
{
    struct rtl_csv_writer writer = {0};
    rtl_csv_put_header(&writer, out,
                       "idx output_path event_count num_gpu_events gpu_duration gpu_busy_duration "
                       "phase_num_prefill phase_num_prefilldecode phase_num_decode phase_avg_bs "
                       "phase_avg_conc num_steps");
    writer.always_quotes = true;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        const struct rtl_piece *piece = &plan->pieces.items[i];
        const struct rtl_piece_totals totals = rtl_piece_totals(piece->steps, piece->range);
        const int64_t phases[] = {
            totals.prefill,       totals.mixed,
            totals.decode,        totals.mean_batch,
            totals.mean_requests, (int64_t)(piece->range.end - piece->range.first)};
        rtl_output_format(out, "%zu,", piece->number);
        rtl_csv_put_text(&writer, out, piece->path);
        rtl_output_format(out, ",%" PRId64 ",%" PRId64 ",%.2f,%.2f", piece->events,
                          totals.work_count, (double)totals.span_ns / 1e3,
                          (double)totals.work_ns / 1e3);
        rtl_csv_put_integers(out, phases, RTL_COUNT(phases));
        rtl_output_char(out, '\n');
    }
    if (writer.out_of_memory)
        out->failure = ENOMEM;
    rtl_csv_writer_free(&writer);
}

static bool write_file(const struct rtl_split_plan *plan, const char *path,
                       void (*put)(struct rtl_output *out, const struct rtl_split_plan *plan),
                       struct rtl_error *err)
{
    struct rtl_output out;
    if (!path)
        return rtl_fail_memory(err);
    if (!rtl_output_open(&out, path, plan->trace->path, err))
        return false;
    put(&out, plan);
    return rtl_output_commit(&out, err);
}

/* vLLM lists its captures under the same name. */
static enum rtl_existing classify_list(const struct rtl_found_file *found,
                                       const struct rtl_file_kind *kind)
{
    (void)kind;
    return rtl_span_starts(found->head, "idx,output_path,") || rtl_span_is(found->head, "[\n]\n") ||
                   (rtl_span_starts(found->head, "[") &&
                    rtl_span_has(found->head, "\"output_path\""))
               ? RTL_SAME_KIND
               : RTL_OTHER_FILE;
}

bool rtl_split_check_targets(const struct rtl_split_options *options, struct rtl_error *err)
{
    static const char *const extensions[] = {"json", "csv"};
    static const struct rtl_file_kind list = {"a list of pieces", .classify = classify_list};
    for (size_t i = 0; i < RTL_COUNT(extensions); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/execution_details.%s", options->folder, extensions[i]);
        if (!rtl_check_target(path, &list, rtl_naming_of(path, options->force), NULL, err))
            return false;
    }
    return true;
}

bool rtl_write_split_details(const struct rtl_split_plan *plan, struct rtl_error *err)
{
    struct rtl_arena arena = {0};
    bool ok =
        write_file(plan,
                   rtl_arena_format(&arena, "%s/execution_details.json", plan->options->folder),
                   put_json, err) &&
        write_file(plan,
                   rtl_arena_format(&arena, "%s/execution_details.csv", plan->options->folder),
                   put_csv, err) &&
        (!plan->options->json || write_file(plan, "-", put_json, err));
    rtl_arena_free(&arena);
    return ok;
}
