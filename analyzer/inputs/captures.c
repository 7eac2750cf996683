/* A folder of the traces that were recorded while a server captured its graphs. */
#include "inputs/captures.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/attribution/attribution.h"
#include "analysis/steps/steps.h"
#include "analysis/tree/capture.h"
#include "io/input.h"
#include "read/read.h"
#include "syntax/json.h"
#include "text/escape.h"

#define INDEX_NAME "execution_details.json"

struct entry {
    const char *path;
    int64_t batch;
    bool is_piecewise;
};

/* The graph launches of one step. */
struct replay {
    size_t first, count;
    const struct entry *entry; /* or NULL */
};

struct restoring {
    struct rtl_tree *tree;
    RTL_ARRAY(struct entry) entries;
    RTL_ARRAY(rtl_node_id) launches;
    RTL_ARRAY(struct replay) replays;
    size_t restored;
    struct rtl_arena arena;
};

static bool read_entry(struct restoring *restoring, const char *folder, struct rtl_json *json)
{
    struct entry entry = {0};
    bool ok = true, has_graphs = false;
    for (struct rtl_span key; rtl_json_member(json, &key);) {
        if (rtl_span_is(key, "batch_size")) {
            entry.batch = rtl_json_integer(json, 0);
        } else if (rtl_span_is(key, "mode")) {
            struct rtl_span mode = rtl_json_text(json);
            entry.is_piecewise = rtl_span_is_any_case(mode, "PIECEWISE");
            has_graphs = entry.is_piecewise || rtl_span_is_any_case(mode, "FULL");
        } else if (rtl_span_is(key, "file")) {
            struct rtl_span name = rtl_json_text(json);
            entry.path = rtl_arena_format(&restoring->arena, "%s/%.*s", folder, (int)name.size,
                                          name.size ? name.data : "");
            ok = entry.path != NULL;
        } else {
            rtl_json_skip(json);
        }
    }
    return ok &&
           (!entry.path || !has_graphs || entry.batch <= 0 || RTL_PUSH(&restoring->entries, entry));
}

static bool read_index(struct restoring *restoring, const char *folder, const char *path,
                       struct rtl_error *err)
{
    struct rtl_input *input;
    struct rtl_json json;
    if (!rtl_input_open(path, &input, err))
        return rtl_error_prefix(err, "%s", path);
    rtl_json_init(&json, input, err);
    bool ok = true, is_list = rtl_json_enter(&json, '[');
    while (ok && is_list && rtl_json_item(&json))
        ok = !rtl_json_enter(&json, '{') || read_entry(restoring, folder, &json) ||
             rtl_fail_memory(err);
    ok = ok && json.state != RTL_JSON_FAILED &&
         ((is_list && json.state == RTL_JSON_READING) ||
          rtl_fail(err, "is not a whole list of {file, batch_size, mode}"));
    rtl_json_finish(&json);
    rtl_input_close(input);
    return ok || rtl_error_prefix(err, "%s", path);
}

struct opened {
    struct rtl_trace *trace;
    struct rtl_tree *tree;
    struct rtl_capture capture;
};

/* Close it whatever the result. */
static bool open_capture(const char *path, struct opened *opened, struct rtl_error *err)
{
    *opened = (struct opened){0};
    return rtl_trace_read_without(path, RTL_UNWANTED_ALLOCATIONS, &opened->trace, err) &&
           rtl_tree_build(opened->trace, &(struct rtl_tree_options){true}, &opened->tree, err) &&
           (rtl_capture_init(&opened->capture, opened->tree) || rtl_fail_memory(err));
}

static void close_capture(struct opened *opened)
{
    rtl_capture_free(&opened->capture);
    rtl_tree_destroy(opened->tree);
    rtl_trace_destroy(opened->trace);
}

/* As vLLM's marker says, or else the commonest first size of an operator's first argument. */
static int64_t batch_of(const struct rtl_tree *tree)
{
    const struct rtl_trace *trace = tree->trace;
    for (size_t i = 0; i < trace->slices.count; i++) {
        const char *name = rtl_trace_text(trace, trace->slices.items[i].name);
        if (trace->slices.items[i].kind == RTL_SLICE_MARKER &&
            rtl_span_starts(rtl_span_of(name), "capture_") &&
            rtl_is_digit(name[strlen("capture_")]))
            return rtl_first_integer(rtl_span_of(name), 0);
    }
    struct rtl_map counts = {0};
    int64_t commonest = 0;
    for (rtl_node_id id = 1; id < tree->nodes.count; id++) {
        int64_t size =
            rtl_first_integer(rtl_span_of(rtl_trace_text(
                                  trace, tree->inputs.items[rtl_tree_node(tree, id)->inputs].dims)),
                              0);
        uint64_t *count = size ? rtl_map_at(&counts, (uint64_t)size) : NULL;
        if (count && ++*count > rtl_map_get(&counts, (uint64_t)commonest))
            commonest = size;
    }
    rtl_map_free(&counts);
    return commonest;
}

static bool classify(struct restoring *restoring, const char *path, struct rtl_error *err)
{
    struct opened opened = {0};
    bool ok = (path || rtl_fail_memory(err)) && open_capture(path, &opened, err) &&
              (!opened.capture.graphs.count ||
               RTL_PUSH(&restoring->entries, (struct entry){path, batch_of(opened.tree),
                                                            opened.capture.graphs.count > 1}) ||
               rtl_fail_memory(err));
    close_capture(&opened);
    return ok;
}

static int is_trace_name(const struct dirent *entry)
{
    return entry->d_name[0] != '.' &&
           (rtl_has_suffix(entry->d_name, ".json") || rtl_has_suffix(entry->d_name, ".json.gz"));
}

static bool list_captures(struct restoring *restoring, const char *folder, struct rtl_error *err)
{
    const char *index = rtl_arena_format(&restoring->arena, "%s/" INDEX_NAME, folder);
    if (!index)
        return rtl_fail_memory(err);
    if (access(index, F_OK) == 0)
        return read_index(restoring, folder, index, err);
    struct dirent **names;
    int count = scandir(folder, &names, is_trace_name, alphasort);
    if (count < 0)
        return rtl_fail_errno(err, "%s: cannot read the capture folder", folder);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok &&
             classify(restoring,
                      rtl_arena_format(&restoring->arena, "%s/%s", folder, names[i]->d_name), err);
        free(names[i]);
    }
    free((void *)names);
    return ok;
}

/* A server pads a batch up to the next size that it has captured. */
static const struct entry *entry_for(const struct restoring *restoring, int64_t batch,
                                     bool is_piecewise)
{
    const struct entry *best = NULL;
    for (size_t i = 0; i < restoring->entries.count; i++) {
        const struct entry *each = &restoring->entries.items[i];
        /* With no batch size to go by, a choice among sizes would be a guess. */
        if (!batch && each->batch != restoring->entries.items->batch)
            return NULL;
        if (each->batch >= batch &&
            (!best || each->batch < best->batch ||
             (each->batch == best->batch && each->is_piecewise == is_piecewise)))
            best = each;
    }
    return best;
}

static bool list_replays(struct restoring *restoring, struct rtl_error *err)
{
    struct rtl_tree *tree = restoring->tree;
    struct rtl_steps steps = {0};
    bool ok = rtl_find_steps(tree->trace, &steps, err);
    ptrdiff_t previous = -1;
    for (rtl_node_id id = 1; ok && id < tree->first_gpu_node; id++) {
        const struct rtl_node *node = rtl_tree_node(tree, id);
        if (!node->work_count || !rtl_is_graph_launch(tree, id))
            continue;
        ptrdiff_t step = rtl_step_around(&steps, node->start_ns, node->end_ns);
        ok =
            (((step >= 0 && step == previous) ||
              RTL_PUSH(&restoring->replays, (struct replay){.first = restoring->launches.count})) &&
             RTL_PUSH(&restoring->launches, id)) ||
            rtl_fail_memory(err);
        previous = step;
        if (!ok)
            break;
        struct replay *replay = &restoring->replays.items[restoring->replays.count - 1];
        replay->entry = entry_for(restoring, step < 0 ? 0 : steps.list.items[step].load.batch,
                                  ++replay->count > 1);
        ok = step < 0 || !replay->entry ||
             rtl_map_put(&tree->captured_batches, (uint64_t)step, (uint64_t)replay->entry->batch) ||
             rtl_fail_memory(err);
    }
    free(steps.list.items);
    return ok;
}

/* One capture is in memory at a time, and only if a step needs it. */
static bool restore_from(struct restoring *restoring, const struct entry *entry,
                         struct rtl_error *err)
{
    struct opened opened = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < restoring->replays.count; i++) {
        const struct replay *replay = &restoring->replays.items[i];
        if (replay->entry != entry)
            continue;
        ok = opened.trace || open_capture(entry->path, &opened, err);
        size_t graphs = opened.capture.graphs.count;
        for (size_t at = 0; ok && (graphs == 1 || graphs == replay->count) && at < replay->count;
             at++)
            restoring->restored +=
                rtl_capture_restore(&opened.capture, graphs == 1 ? 0 : at, restoring->tree,
                                    restoring->launches.items[replay->first + at]);
    }
    close_capture(&opened);
    return ok;
}

bool rtl_restore_graphs(struct rtl_tree *tree, const char *folder, struct rtl_book *book,
                        struct rtl_error *err)
{
    struct restoring restoring = {.tree = tree};
    bool ok = list_captures(&restoring, folder, err) &&
              (restoring.entries.count ||
               rtl_fail(err, "%s: holds no trace of a graph's capture", folder)) &&
              list_replays(&restoring, err);
    for (size_t i = 0; ok && i < restoring.entries.count; i++)
        ok = restore_from(&restoring, &restoring.entries.items[i], err);
    if (ok && !restoring.launches.count)
        rtl_book_remark(book, "%s is not used: %s launches no graph", folder, tree->trace->path);
    else if (ok && restoring.restored < restoring.launches.count)
        rtl_book_remark(
            book, "%zu of %zu graph launches fit no capture in %s, by batch size and kernel names",
            restoring.launches.count - restoring.restored, restoring.launches.count, folder);
    free(restoring.entries.items);
    free(restoring.launches.items);
    free(restoring.replays.items);
    rtl_arena_free(&restoring.arena);
    return ok && rtl_tree_link(tree, err);
}
