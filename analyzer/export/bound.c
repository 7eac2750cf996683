/*
 * A timeline under a limit on its size. What an event takes once compressed is known only by
 * writing it, so the file is written aside, with fewer or more events, until one fits well.
 */
#include "export/bound.h"
#include "base/sort.h"
#include "export/cut.h"
#include "export/export.h"
#include "io/draft.h"
#include "model/scan.h"
#include "text/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_KEYS = 1 << 17, MOST_TRIALS = 8, FULL_ENOUGH_PERCENT = 90 };

static const struct rtl_flaw over_buffer_size = {
    "over_buffer_size", "events for which --perfetto-buffer-size left no room", true};

struct search {
    struct rtl_trace *trace;
    const struct rtl_exporter *exporter;
    struct rtl_export_options options;
    int64_t most_bytes;
    char trial[PATH_MAX], best[PATH_MAX];

    struct rtl_cut cut;
    RTL_ARRAY(int64_t) keys; /* of every `stride`th event */
    int64_t stride, events, left_out;
};

static bool count_event(struct search *search, int64_t start_ns, int64_t end_ns,
                        struct rtl_error *err)
{
    search->left_out += !rtl_cut_keeps(&search->cut, start_ns, end_ns);
    if (!search->stride || search->events++ % search->stride)
        return true;
    if (search->keys.count == MOST_KEYS) {
        search->keys.count /= 2;
        search->stride *= 2;
        for (size_t i = 0; i < search->keys.count; i++)
            search->keys.items[i] = search->keys.items[2 * i];
    }
    return RTL_PUSH(&search->keys, rtl_cut_key(&search->cut, start_ns, end_ns)) ||
           rtl_fail_memory(err);
}

static bool count_op(void *search, const struct rtl_op *op, struct rtl_error *err)
{
    return count_event(search, op->start_ns, op->end_ns, err);
}

static bool count_slice(void *search, const struct rtl_slice *slice, struct rtl_error *err)
{
    return count_event(search, slice->start_ns, slice->end_ns, err);
}

static bool count_sample(void *search, const struct rtl_sample *sample, struct rtl_error *err)
{
    return count_event(search, sample->time_ns, sample->time_ns, err);
}

/* Counts what the cut leaves out and, with a `stride`, gathers keys. */
static bool count_events(struct search *search, int64_t stride, struct rtl_error *err)
{
    const struct rtl_visitor count = {search, 0, count_op, count_slice, .sample = count_sample};
    search->stride = stride;
    search->left_out = 0;
    return rtl_trace_scan(search->trace, &count, err);
}

/* Keeps the events before the one whose key has this place. */
static bool place_cut(struct search *search, size_t place, struct rtl_error *err)
{
    const struct rtl_trace *trace = search->trace;
    struct rtl_cut *cut = &search->cut;
    cut->limit = place ? search->keys.items[place] : INT64_MIN;
    rtl_map_free(&cut->broken_arrows);
    cut->broken_arrows = (struct rtl_map){0};
    for (size_t i = 0; i < trace->flows.count; i++) {
        const struct rtl_flow *flow = &trace->flows.items[i];
        if (!rtl_cut_keeps(cut, flow->time_ns, flow->time_ns) &&
            !rtl_set_add(&cut->broken_arrows, flow->id))
            return rtl_fail_memory(err);
    }
    search->options.cut = cut;
    return true;
}

/* A file that fits becomes the best so far. */
static bool try_writing(struct search *search, int64_t *size, struct rtl_error *err)
{
    struct stat status;
    if (!search->exporter->write(search->trace, &search->options, err))
        return false;
    if (stat(search->trial, &status) != 0 ||
        (status.st_size <= search->most_bytes && rename(search->trial, search->best) != 0))
        return rtl_fail_errno(err, "%s: cannot write", search->trial);
    *size = status.st_size;
    return true;
}

/* Size grows about evenly with the count of events, so each guess interpolates. */
static bool find_cut(struct search *search, int64_t whole_size, struct rtl_error *err)
{
    const double goal = (double)search->most_bytes * (100 + FULL_ENOUGH_PERCENT) / 200;
    size_t fitting = 0, too_many = search->keys.count;
    int64_t fitting_size = 0, too_large = whole_size, size = 0;
    for (int trial = 0; too_many - fitting > 1 && (trial < MOST_TRIALS || !fitting); trial++) {
        double share = (goal - (double)fitting_size) / (double)(too_large - fitting_size);
        if (trial >= MOST_TRIALS / 2)
            share = 0.5; /* the events are too uneven for that */
        size_t place = fitting + RTL_MAX(1, (size_t)(share * (double)(too_many - fitting)));
        if (!place_cut(search, place, err) || !try_writing(search, &size, err))
            return false;
        *(size <= search->most_bytes ? &fitting : &too_many) = place;
        *(size <= search->most_bytes ? &fitting_size : &too_large) = size;
        if (fitting_size >= search->most_bytes / 100 * FULL_ENOUGH_PERCENT)
            break;
    }
    return place_cut(search, fitting, err) && (fitting || try_writing(search, &size, err));
}

static bool cut_down(struct search *search, int64_t whole_size, struct rtl_error *err)
{
    /* The first try counted what the format cannot hold, and each further one would again. */
    struct rtl_trace *trace = search->trace;
    size_t count = trace->flaws.count, size = count * sizeof *trace->flaws.items;
    void *flaws = count ? malloc(size) : NULL;
    if (count && !flaws)
        return rtl_fail_memory(err);
    if (flaws)
        memcpy(flaws, trace->flaws.items, size);
    if (!search->options.shortfall)
        search->options.shortfall = "events were left out to fit --perfetto-buffer-size";
    bool ok = count_events(search, 1, err);
    rtl_sort_integers(search->keys.items, search->keys.count);
    ok = ok && find_cut(search, whole_size, err) && count_events(search, 0, err);
    if (flaws)
        memcpy(trace->flaws.items, flaws, size);
    free(flaws);
    if (!ok)
        return false;
    rtl_trace_count_flaw(trace, &over_buffer_size, search->left_out);
    rtl_trace_warn(trace,
                   "the timeline has the %s %" PRId64 " of %" PRId64 " events; all of them "
                   "need --perfetto-buffer-size %" PRId64,
                   search->cut.keeps_last ? "last" : "first", search->events - search->left_out,
                   search->events, (whole_size + 1023) / 1024);
    return true;
}

static bool copy_file(const char *path, int to)
{
    char buffer[1 << 16];
    int from = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = from < 0 ? -1 : 1;
    while (size > 0 && (size = read(from, buffer, sizeof buffer)) > 0)
        for (ssize_t done = 0, step; done < size; done += step)
            if ((step = write(to, buffer + done, (size_t)(size - done))) < 0)
                size = -1;
    int cause = errno;
    if (from >= 0)
        close(from);
    errno = cause;
    return size == 0;
}

static bool write_bounded(struct search *search, const char *path, int fd, bool is_stream,
                          struct rtl_error *err)
{
    struct rtl_draft folder;
    char beside[PATH_MAX];
    snprintf(beside, sizeof beside, "%s/timeline", rtl_temporary_folder());
    if (!rtl_draft_begin_folder(&folder, is_stream ? beside : path, err))
        return false;
    const char *ending = rtl_has_suffix(path, ".gz") ? ".gz" : "";
    snprintf(search->trial, sizeof search->trial, "%s/trial%s", folder.temporary, ending);
    snprintf(search->best, sizeof search->best, "%s/best", folder.temporary);
    search->options.path = search->trial;
    int64_t size = 0;
    bool ok = try_writing(search, &size, err) &&
              (size <= search->most_bytes || cut_down(search, size, err)) &&
              (copy_file(search->best, fd) || rtl_fail_errno(err, "%s: cannot write", path));
    rtl_draft_discard(&folder);
    return ok;
}

bool rtl_write_within_limit(const struct rtl_exporter *exporter, struct rtl_trace *trace,
                            const struct rtl_export_options *options, struct rtl_error *err)
{
    const struct rtl_timeline_options *timeline = &options->timeline;
    if (timeline->most_kb <= 0 || exporter->has_no_arrows)
        return exporter->write(trace, options, err);
    struct search search = {.trace = trace,
                            .exporter = exporter,
                            .options = *options,
                            .most_bytes = timeline->most_kb * 1024,
                            .cut.keeps_last = timeline->fill_policy == RTL_FILL_RING};
    struct rtl_draft draft = {.fd = STDOUT_FILENO, .in_place = true};
    bool to_file = strcmp(options->path, "-") != 0;
    bool ok = (!to_file || rtl_draft_begin(&draft, options->path, trace->path, err)) &&
              write_bounded(&search, options->path, draft.fd, draft.in_place, err) &&
              (!to_file || rtl_draft_commit(&draft, err));
    rtl_draft_discard(&draft);
    rtl_map_free(&search.cut.broken_arrows);
    free(search.keys.items);
    return ok;
}
