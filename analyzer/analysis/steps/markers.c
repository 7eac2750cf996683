/* Which of a trace's ranges are its steps. */
#include "analysis/steps/markers.h"

#include <stdlib.h>

#include "analysis/steps/load.h"
#include "text/number.h"

/* A later one is better evidence. */
enum precedence { NO_STEP, REPEATED, NAMED, PROFILER, ANNOTATION, DETAILED };

enum { MOST_PATTERNS = 10000 }; /* of each precedence */

/* The ranges of one thread whose names differ only in their numbers. */
struct family {
    enum precedence precedence;
    size_t count;
    int64_t start_ns, end_ns, total_ns;
};

struct counts {
    struct rtl_strtab patterns, keys;
    size_t pattern_counts[DETAILED + 1];
    RTL_ARRAY(rtl_str) by_name; /* its pattern, whose first byte is its precedence */
    RTL_ARRAY(struct family) families;
};

bool rtl_marks_add(struct rtl_marks *marks, const struct rtl_slice *slice)
{
    return slice->kind != RTL_SLICE_MARKER || (slice->flags & RTL_SLICE_INSTANT) ||
           RTL_PUSH(marks,
                    (struct rtl_mark){slice->start_ns, slice->end_ns, slice->name, slice->thread});
}

static enum precedence precedence_of(const char *name)
{
    struct rtl_step_load load;
    if (rtl_parse_step_load(name, &load))
        return load.is_detailed ? DETAILED : ANNOTATION;
    if (rtl_span_starts(rtl_span_of(name), "ProfilerStep"))
        return PROFILER;
    /* An operator, or PyTorch's own range around an optimizer or a loader. */
    if (strstr(name, "::") || strstr(name, ".step#") || strstr(name, ".__next__"))
        return NO_STEP;
    return strcasestr(name, "step") || strcasestr(name, "iter") ? NAMED : REPEATED;
}

/* 0 when out of memory. */
static rtl_str classify(struct counts *counts, const char *name)
{
    enum precedence precedence = precedence_of(name);
    char pattern[256] = {(char)precedence};
    size_t size = 1;
    for (; precedence < ANNOTATION && *name && size < sizeof pattern; name++)
        if (!rtl_is_digit(*name))
            pattern[size++] = *name;
    rtl_str id = rtl_strtab_find(&counts->patterns, pattern, size);
    /* Ids with letters in them would make a family of every range. */
    if (!id && ++counts->pattern_counts[precedence] > MOST_PATTERNS) {
        pattern[0] = NO_STEP;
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
    const struct family fresh = {(enum precedence) * rtl_strtab_text(&counts->patterns, *known),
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
    return family->precedence >= PROFILER || (family->precedence == NAMED && family->count >= 2) ||
           (family->precedence == REPEATED && family->count >= 3 && share >= 0.8);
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

bool rtl_marks_keep_steps(const struct rtl_trace *trace, struct rtl_marks *marks,
                          const char **source)
{
    struct counts counts = {0};
    bool ok = true;
    RTL_SORT(marks, outer_first);
    for (size_t i = 0; ok && i < marks->count; i++) {
        const struct rtl_mark *mark = &marks->items[i];
        struct family *family = family_of(&counts, trace, mark);
        ok = family != NULL;
        if (!ok || (family->count && mark->start_ns < family->end_ns))
            continue;
        family->count++;
        family->end_ns = mark->end_ns;
        family->total_ns += mark->end_ns - mark->start_ns;
    }
    const struct family *best = ok ? best_family(&counts) : NULL;
    size_t kept = 0;
    for (size_t i = 0; best && i < marks->count; i++)
        if (family_of(&counts, trace, &marks->items[i]) == best &&
            (!kept || marks->items[i].start_ns >= marks->items[kept - 1].end_ns))
            marks->items[kept++] = marks->items[i];
    marks->count = kept;
    if (best)
        *source = best->precedence >= ANNOTATION ? "annotations"
                  : best->precedence == PROFILER ? "profiler steps"
                                                 : "marker ranges";
    rtl_strtab_free(&counts.patterns);
    rtl_strtab_free(&counts.keys);
    free(counts.by_name.items);
    free(counts.families.items);
    return ok;
}
