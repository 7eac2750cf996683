/* Which of a trace's ranges are its steps. */
#include "analysis/steps/markers.h"

#include <stdlib.h>

#include "analysis/steps/load.h"
#include "model/scan.h"
#include "text/number.h"
#include "text/pattern.h"

enum { MOST_PATTERNS = 10000 }; /* of each precedence */

/* The ranges of one thread whose names differ only in their numbers. */
struct family {
    enum rtl_step_precedence precedence;
    size_t count;
    int64_t start_ns, end_ns, total_ns;
};

struct counts {
    struct rtl_strtab patterns, keys;
    size_t pattern_counts[RTL_STEP_DETAILED + 1];
    RTL_ARRAY(rtl_str) by_name; /* its pattern, whose first byte is its precedence */
    RTL_ARRAY(struct family) families;
};

enum rtl_step_precedence rtl_step_precedence_of(const char *name)
{
    struct rtl_step_load load;
    if (rtl_parse_step_load(name, &load))
        return load.is_detailed ? RTL_STEP_DETAILED : RTL_STEP_ANNOTATION;
    if (rtl_span_starts(rtl_span_of(name), "ProfilerStep"))
        return RTL_STEP_PROFILER;
    /* An operator, or PyTorch's own range around an optimizer or a loader. */
    if (strstr(name, "::") || strstr(name, ".step#") || strstr(name, ".__next__"))
        return RTL_STEP_NONE;
    return strcasestr(name, "step") || strcasestr(name, "iter") ? RTL_STEP_NAMED
                                                                : RTL_STEP_REPEATED;
}

/* 0 when out of memory. */
static rtl_str classify(struct counts *counts, const char *name)
{
    enum rtl_step_precedence precedence = rtl_step_precedence_of(name);
    char pattern[256] = {(char)precedence};
    size_t size = 1;
    for (; precedence < RTL_STEP_ANNOTATION && *name && size < sizeof pattern; name++)
        if (!rtl_is_digit(*name))
            pattern[size++] = *name;
    rtl_str id = rtl_strtab_find(&counts->patterns, pattern, size);
    /* Ids with letters in them would make a family of every range. */
    if (!id && ++counts->pattern_counts[precedence] > MOST_PATTERNS) {
        pattern[0] = RTL_STEP_NONE;
        size = 1;
    }
    return id || rtl_strtab_intern(&counts->patterns, pattern, size, &id) ? id : 0;
}

/* NULL when out of memory. */
static struct family *family_of(struct counts *counts, const struct rtl_trace *trace,
                                const struct rtl_mark *mark)
{
    rtl_str *known = RTL_EXTEND(&counts->by_name, (size_t)mark->name + 1)
                         ? &counts->by_name.items[mark->name]
                         : NULL;
    if (!known || (!*known && !(*known = classify(counts, rtl_trace_text(trace, mark->name)))))
        return NULL;
    const uint32_t key[] = {*known, mark->thread};
    const struct family fresh = {(enum rtl_step_precedence) *
                                     rtl_strtab_text(&counts->patterns, *known),
                                 .start_ns = mark->start_ns};
    rtl_str id;
    if (!rtl_strtab_intern(&counts->keys, key, sizeof key, &id) ||
        (id > counts->families.count && !RTL_PUSH(&counts->families, fresh)))
        return NULL;
    return &counts->families.items[id - 1];
}

/* Ranges with no telling name must recur and fill their time, as one phase of a step does not. */
static bool qualifies(const struct family *family)
{
    double share = (double)family->total_ns / (double)RTL_MAX(family->end_ns - family->start_ns, 1);
    return family->precedence >= RTL_STEP_PROFILER ||
           (family->precedence == RTL_STEP_NAMED && family->count >= 2) ||
           (family->precedence == RTL_STEP_REPEATED && family->count >= 3 && share >= 0.8);
}

static const struct family *best_family(const struct counts *counts)
{
    const struct family *best = NULL;
    for (size_t i = 0; i < counts->families.count; i++) {
        const struct family *each = &counts->families.items[i];
        if (qualifies(each) &&
            (!best || each->precedence > best->precedence ||
             (each->precedence == best->precedence && each->total_ns > best->total_ns)))
            best = each;
    }
    return best;
}

static int outer_first(const void *left, const void *right)
{
    const struct rtl_mark *a = left, *b = right;
    return a->start_ns != b->start_ns ? RTL_ORDER(a->start_ns, b->start_ns)
                                      : RTL_ORDER(b->end_ns, a->end_ns);
}

/* Rounded stamps can put an end a little after the next start. */
static bool follows(const struct rtl_mark *mark, int64_t end_ns)
{
    return mark->start_ns + (mark->end_ns - mark->start_ns) / 2 >= end_ns;
}

static bool keep_likeliest(const struct rtl_trace *trace, struct rtl_marks *marks,
                           const char **source)
{
    struct counts counts = {0};
    bool ok = true;
    RTL_SORT(marks, outer_first);
    for (size_t i = 0; ok && i < marks->count; i++) {
        const struct rtl_mark *mark = &marks->items[i];
        struct family *family = family_of(&counts, trace, mark);
        ok = family != NULL;
        if (!ok || (family->count && !follows(mark, family->end_ns)))
            continue;
        family->count++;
        family->end_ns = mark->end_ns;
        family->total_ns += mark->end_ns - mark->start_ns;
    }
    const struct family *best = ok ? best_family(&counts) : NULL;
    size_t kept = 0;
    for (size_t i = 0; best && i < marks->count; i++)
        if (family_of(&counts, trace, &marks->items[i]) == best &&
            (!kept || follows(&marks->items[i], marks->items[kept - 1].end_ns)))
            marks->items[kept++] = marks->items[i];
    marks->count = kept;
    for (size_t i = 1; i < kept; i++)
        marks->items[i - 1].end_ns = RTL_MIN(marks->items[i - 1].end_ns, marks->items[i].start_ns);
    if (best)
        *source = best->precedence >= RTL_STEP_ANNOTATION ? "annotations"
                  : best->precedence == RTL_STEP_PROFILER ? "profiler steps"
                                                          : "marker ranges";
    rtl_strtab_free(&counts.patterns);
    rtl_strtab_free(&counts.keys);
    free(counts.by_name.items);
    free(counts.families.items);
    return ok;
}

struct search {
    struct rtl_trace *trace;
    struct rtl_marks *marks;
    struct rtl_pattern *pattern; /* the user's, or NULL */
    struct rtl_map verdicts;     /* by name: 1 + whether it matches */
    int64_t end_ns;              /* of all that was seen */
};

static bool add_mark(struct search *search, struct rtl_mark mark, struct rtl_error *err)
{
    uint64_t *verdict = search->pattern ? rtl_map_at(&search->verdicts, mark.name) : NULL;
    if (verdict && !*verdict)
        *verdict = 1 + rtl_pattern_found(search->pattern, rtl_trace_text(search->trace, mark.name));
    search->end_ns = RTL_MAX(search->end_ns, mark.end_ns);
    return ((verdict || !search->pattern) &&
            ((verdict && *verdict == 1) || RTL_PUSH(search->marks, mark))) ||
           rtl_fail_memory(err);
}

static bool take_slice(void *context, const struct rtl_slice *slice, struct rtl_error *err)
{
    struct search *search = context;
    return (!search->pattern &&
            (slice->kind != RTL_SLICE_MARKER || slice->flags & RTL_SLICE_INSTANT)) ||
           add_mark(search,
                    (struct rtl_mark){slice->start_ns, slice->end_ns, slice->name, slice->thread},
                    err);
}

static bool take_op(void *context, const struct rtl_op *op, struct rtl_error *err)
{
    struct search *search = context;
    return op->kind != RTL_OP_KERNEL ||
           add_mark(
               search,
               (struct rtl_mark){op->start_ns, op->end_ns, op->name, rtl_op_gpu(search->trace, op)},
               err);
}

/*
 * Keeps those of the first one's thread. What the user names may be only the start of a step, such
 * as an instant or its first kernel, so each lasts until the next.
 */
static void keep_named(struct rtl_marks *marks, int64_t end_ns)
{
    size_t kept = 0;
    RTL_SORT(marks, outer_first);
    for (size_t i = 0; i < marks->count; i++) {
        const struct rtl_mark mark = marks->items[i], *last = kept ? &marks->items[kept - 1] : NULL;
        if (!last || (mark.thread == last->thread && follows(&mark, last->end_ns) &&
                      mark.start_ns > last->start_ns))
            marks->items[kept++] = mark;
    }
    marks->count = kept;
    for (size_t i = 0; i + 1 < kept; i++)
        marks->items[i].end_ns = marks->items[i + 1].start_ns;
    if (kept > 1) {
        struct rtl_mark *last = &marks->items[kept - 1];
        last->end_ns = RTL_MAX(
            last->end_ns,
            RTL_MIN(end_ns, rtl_add_capped(last->start_ns, last->start_ns - last[-1].start_ns)));
    }
}

static bool find_named(struct search *search, bool *is_by_kernel, struct rtl_error *err)
{
    struct rtl_trace *trace = search->trace;
    const char *text = rtl_trace_text(trace, trace->step_marker);
    bool ok = rtl_pattern_compile(text, &search->pattern, err) &&
              rtl_trace_scan(
                  trace, &(struct rtl_visitor){search, RTL_DETAIL_RANGE, .slice = take_slice}, err);
    *is_by_kernel = !search->marks->count;
    search->end_ns = *is_by_kernel ? -RTL_TIME_LIMIT : search->end_ns;
    ok = ok &&
         (!*is_by_kernel ||
          rtl_trace_scan(trace, &(struct rtl_visitor){search, .op = take_op}, err)) &&
         rtl_pattern_check_searches(search->pattern, err);
    keep_named(search->marks, search->end_ns);
    rtl_pattern_destroy(search->pattern);
    rtl_map_free(&search->verdicts);
    return ok &&
           (search->marks->count ||
            rtl_fail(err, "%s: --step-marker: no range, operator, call or kernel matches '%.100s'",
                     trace->path, text));
}

bool rtl_find_step_marks(struct rtl_trace *trace, struct rtl_marks *marks, const char **source,
                         bool *is_by_kernel, struct rtl_error *err)
{
    struct search search = {trace, marks, .end_ns = -RTL_TIME_LIMIT};
    if (trace->step_marker) {
        *source = "--step-marker";
        return find_named(&search, is_by_kernel, err);
    }
    return rtl_trace_scan(trace,
                          &(struct rtl_visitor){&search, RTL_DETAIL_RANGE, .slice = take_slice,
                                                .only_markers = true},
                          err) &&
           (keep_likeliest(trace, marks, source) || rtl_fail_memory(err));
}
