#include "analysis/steps/markers.h"

#include <stdlib.h>

#include "analysis/steps/load.h"
#include "text/number.h"

/* A later one is better evidence. */
enum standing { NO_STEP, REPEATED, NAMED, PROFILER, ANNOTATION, DETAILED };

enum { MOST_PATTERNS = 10000 }; /* of each standing */

/* The ranges of one thread whose names differ only in their numbers. */
struct family {
    enum standing standing;
    size_t count;
    int64_t start_ns, end_ns, total_ns;
};

struct census {
    struct rtl_strtab patterns, keys;
    size_t pattern_counts[DETAILED + 1];
    RTL_ARRAY(rtl_str) by_name; /* its pattern, whose first byte is its standing */
    RTL_ARRAY(struct family) families;
};

bool rtl_marks_add(struct rtl_marks *marks, const struct rtl_slice *slice)
{
    return slice->kind != RTL_SLICE_MARKER || (slice->flags & RTL_SLICE_INSTANT) ||
           RTL_PUSH(marks,
                    (struct rtl_mark){slice->start_ns, slice->end_ns, slice->name, slice->thread});
}

static enum standing standing_of(const char *name)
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
static rtl_str classify(struct census *census, const char *name)
{
    enum standing standing = standing_of(name);
    char pattern[256] = {(char)standing};
    size_t size = 1;
    for (; standing < ANNOTATION && *name && size < sizeof pattern; name++)
        if (!rtl_is_digit(*name))
            pattern[size++] = *name;
    rtl_str id = rtl_strtab_find(&census->patterns, pattern, size);
    /* Ids with letters in them would make a family of every range. */
    if (!id && ++census->pattern_counts[standing] > MOST_PATTERNS) {
        pattern[0] = NO_STEP;
        size = 1;
    }
    return id || rtl_strtab_intern(&census->patterns, pattern, size, &id) ? id : 0;
}

/* NULL when out of memory. */
static struct family *family_of(struct census *census, const struct rtl_trace *trace,
                                const struct rtl_mark *mark)
{
    rtl_str *known = RTL_EXTEND(&census->by_name, (size_t)mark->name + 1)
                         ? &census->by_name.items[mark->name]
                         : NULL;
    if (!known || (!*known && !(*known = classify(census, rtl_trace_text(trace, mark->name)))))
        return NULL;
    const uint32_t key[] = {*known, mark->thread};
    const struct family fresh = {(enum standing) * rtl_strtab_text(&census->patterns, *known),
                                 .start_ns = mark->start_ns};
    rtl_str id;
    if (!rtl_strtab_intern(&census->keys, key, sizeof key, &id) ||
        (id > census->families.count && !RTL_PUSH(&census->families, fresh)))
        return NULL;
    return &census->families.items[id - 1];
}

/* Ranges with no telling name must recur and fill their time, as one phase of a step does not. */
static bool qualifies(const struct family *family)
{
    double share = (double)family->total_ns / (double)RTL_MAX(family->end_ns - family->start_ns, 1);
    return family->standing >= PROFILER || (family->standing == NAMED && family->count >= 2) ||
           (family->standing == REPEATED && family->count >= 3 && share >= 0.8);
}

static const struct family *best_family(const struct census *census)
{
    const struct family *best = NULL;
    for (size_t i = 0; i < census->families.count; i++) {
        const struct family *each = &census->families.items[i];
        if (qualifies(each) &&
            (!best || each->standing > best->standing ||
             (each->standing == best->standing && each->total_ns > best->total_ns)))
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
    struct census census = {0};
    bool ok = true;
    RTL_SORT(marks, outer_first);
    for (size_t i = 0; ok && i < marks->count; i++) {
        const struct rtl_mark *mark = &marks->items[i];
        struct family *family = family_of(&census, trace, mark);
        ok = family != NULL;
        if (!ok || (family->count && mark->start_ns < family->end_ns))
            continue;
        family->count++;
        family->end_ns = mark->end_ns;
        family->total_ns += mark->end_ns - mark->start_ns;
    }
    const struct family *best = ok ? best_family(&census) : NULL;
    size_t kept = 0;
    for (size_t i = 0; best && i < marks->count; i++)
        if (family_of(&census, trace, &marks->items[i]) == best &&
            (!kept || marks->items[i].start_ns >= marks->items[kept - 1].end_ns))
            marks->items[kept++] = marks->items[i];
    marks->count = kept;
    if (best)
        *source = best->standing >= ANNOTATION ? "annotations"
                  : best->standing == PROFILER ? "profiler steps"
                                               : "marker ranges";
    rtl_strtab_free(&census.patterns);
    rtl_strtab_free(&census.keys);
    free(census.by_name.items);
    free(census.families.items);
    return ok;
}
