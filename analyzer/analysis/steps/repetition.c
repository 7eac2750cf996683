/* Steps found from kernels alone, by the names that recur and the gaps between them. */
#include "analysis/steps/repetition.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/categories.h"
#include "base/sort.h"

enum {
    LEAST_REPEATS = 3,
    MOST_ANCHORS = 48,
    /* The search for rounds that make up a step, such as layers, looks at the first so many. */
    MOST_ROUNDS = 4096,
    MOST_ROUNDS_IN_STEP = 512,
    MOST_KERNELS_IN_LAYER = 256,
};

/* Gaps are compared by their logarithms, so that one stall does not outweigh a pattern. */
#define NOTABLY_WIDER 0.4 /* 1.5 times */
#define MUCH_WIDER 1.1    /* 3 times */

struct search {
    const struct rtl_sampled_kernel *sample;
    size_t count;
    float *gaps; /* before each kernel */
    double usual_gap;
    bool out_of_memory;
};

/* The rounds between the places at which one name recurs. */
struct rounds {
    struct rtl_cuts starts;
    size_t length; /* of a usual one */
    double gap;    /* before a usual one */
};

static void measure_gaps(struct search *search)
{
    int64_t end_ns = search->sample->end_ns;
    double sum = 0, gaps = 0;
    for (size_t i = 1; i < search->count; i++) {
        gaps += search->sample[i].kernels; /* those inside a batch count as none */
        /* In microseconds and from 1, since smaller gaps are noise. */
        if (search->sample[i].start_ns > end_ns)
            sum += search->gaps[i] = logf(1 + (float)(search->sample[i].start_ns - end_ns) / 1000);
        end_ns = RTL_MAX(end_ns, search->sample[i].end_ns);
    }
    search->usual_gap = sum / gaps;
}

/* Two rounds in a row: of much the same length, with the same name in half the places. */
static bool are_alike(const struct search *search, const size_t starts[3])
{
    size_t first = starts[1] - starts[0], second = starts[2] - starts[1], same = 0;
    size_t shorter = RTL_MIN(first, second), longer = RTL_MAX(first, second);
    if (5 * shorter < 4 * longer)
        return false;
    for (size_t i = 0; i < shorter; i++)
        same += search->sample[starts[0] + i].name == search->sample[starts[1] + i].name;
    return 2 * same > longer;
}

static double mean_gap(const struct search *search, const struct rtl_cuts *starts, size_t back)
{
    double sum = 0;
    size_t count = 0;
    for (size_t i = 1; i < RTL_MIN(starts->count, (size_t)MOST_ROUNDS); i++) {
        if (starts->items[i] <= back)
            continue;
        sum += search->gaps[starts->items[i] - back];
        count++;
    }
    return count ? sum / (double)count : 0;
}

/*
 * A round starts after the widest gap, or else as far before the anchor as the first two agree. If
 * that makes whole rounds of the trace from its first kernel to its last, with a pause between
 * them, the program chose it.
 */
static void move_to_gaps(const struct search *search, struct rounds *rounds)
{
    size_t *starts = rounds->starts.items, best = 0, kept = 0;
    while (best < starts[0] && best + 1 < rounds->length &&
           search->sample[starts[0] - best - 1].name == search->sample[starts[1] - best - 1].name)
        best++;
    rounds->gap = mean_gap(search, &rounds->starts, best);
    const bool is_whole = best == starts[0] && rounds->gap > search->usual_gap + NOTABLY_WIDER &&
                          starts[rounds->starts.count - 1] - best + rounds->length == search->count;
    double to_beat = rounds->gap + NOTABLY_WIDER;
    for (size_t back = 0; back < rounds->length; back++) {
        double gap = mean_gap(search, &rounds->starts, back);
        if (gap > to_beat) {
            to_beat = rounds->gap = gap;
            best = is_whole ? best : back;
        }
    }
    for (size_t i = 0; i < rounds->starts.count; i++)
        if (starts[i] >= best)
            starts[kept++] = starts[i] - best;
    rounds->starts.count = kept;
}

/* False unless most rounds are alike and they hold most of the kernels. */
static bool try_anchor(struct search *search, rtl_str name, struct rounds *rounds)
{
    struct rtl_cuts *starts = &rounds->starts;
    size_t alike = 0, their_length = 0;
    starts->count = 0;
    for (size_t i = 0; i < search->count; i++)
        if (search->sample[i].name == name)
            search->out_of_memory |= !RTL_PUSH(starts, i);
    for (size_t i = 0; i + 2 < starts->count; i++) {
        if (!are_alike(search, &starts->items[i]))
            continue;
        alike++;
        their_length += starts->items[i + 1] - starts->items[i];
    }
    if (!alike || 5 * alike < 3 * (starts->count - 2))
        return false;
    rounds->length = (their_length + alike / 2) / alike;
    if (2 * (starts->items[starts->count - 1] - starts->items[0] + rounds->length) <= search->count)
        return false;
    move_to_gaps(search, rounds);
    return true;
}

/* For each number of times that a name recurs, the first such name; the rarest first. */
static size_t list_anchors(struct search *search, rtl_str anchors[MOST_ANCHORS])
{
    RTL_ARRAY(uint32_t) counts = {0};
    RTL_ARRAY(struct rtl_keyed) names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < search->count; i++) {
        rtl_str name = search->sample[i].name;
        ok = RTL_EXTEND(&counts, (size_t)name + 1) &&
             (counts.items[name]++ || RTL_PUSH(&names, (struct rtl_keyed){0, name}));
    }
    for (size_t i = 0; ok && i < names.count; i++)
        names.items[i].key = counts.items[names.items[i].index];
    ok = ok && rtl_sort_keyed(names.items, names.count);
    size_t count = 0;
    for (size_t i = 0; ok && i < names.count && count < MOST_ANCHORS; i++)
        if (names.items[i].key >= LEAST_REPEATS &&
            (!i || names.items[i].key != names.items[i - 1].key))
            anchors[count++] = names.items[i].index;
    search->out_of_memory |= !ok;
    free(counts.items);
    free(names.items);
    return count;
}

/* The longest rounds, unless shorter ones are set apart by gaps about as well. */
static void choose_rounds(struct search *search, struct rounds *best)
{
    rtl_str anchors[MOST_ANCHORS];
    struct rounds other = {0};
    for (size_t i = 0, count = list_anchors(search, anchors); i < count; i++) {
        if (best->starts.count && best->gap < search->usual_gap + NOTABLY_WIDER)
            break;
        if (!try_anchor(search, anchors[i], &other) ||
            (best->starts.count &&
             (other.gap < search->usual_gap + MUCH_WIDER || other.gap < best->gap - NOTABLY_WIDER)))
            continue;
        const struct rounds beaten = *best;
        *best = other;
        other = beaten;
    }
    free(other.starts.items);
}

struct grouping {
    size_t size, first;
    double score;
};

/* For each place in a step of `size` rounds. The gaps past `count` must be 0. */
static void add_up_gaps(const float *gaps, size_t count, size_t size, float *sums)
{
    typedef float four __attribute__((vector_size(16), aligned(4), may_alias));
    for (size_t first = 0; first < size; first += 16) {
        four a = {0}, b = {0}, c = {0}, d = {0};
        for (size_t at = first; at < count; at += size) {
            const four *next = (const four *)&gaps[at];
            a += next[0];
            b += next[1];
            c += next[2];
            d += next[3];
        }
        memcpy(&sums[first], (four[]){a, b, c, d}, 4 * sizeof a);
    }
}

/* Tries each place for the first step. The score is how far its gaps stand out, in deviations. */
static void try_grouping(const float *gaps, size_t count, size_t size, double mean, double variance,
                         struct grouping *best)
{
    float sums[MOST_ROUNDS_IN_STEP];
    add_up_gaps(gaps, count, size, sums);
    const size_t least_steps = count / size - 1;
    const float least_sum = (float)((mean + NOTABLY_WIDER / 3) * (double)least_steps);
    for (size_t first = 0; first < size; first++) {
        if (sums[first] <= least_sum)
            continue;
        const size_t whole_steps = count / size + (first < count % size) - !first;
        const double sum = sums[first], steps = (double)whole_steps;
        double others = (double)count - 1 - steps;
        double lead = (sum / steps - mean) * (steps + others) / others;
        if (lead <= NOTABLY_WIDER)
            continue;
        double rest =
            variance - lead * lead * steps * others / ((steps + others) * (steps + others));
        double score = lead / sqrt(fmax(rest, 1e-4) * (1 / steps + 1 / others));
        if (score > best->score)
            *best = (struct grouping){size, first, score};
    }
}

static size_t kernels_in_round(const struct search *search, const struct rounds *rounds)
{
    if (!rounds->starts.count)
        return 0;
    const size_t start = rounds->starts.items[rounds->starts.count / 2];
    size_t kernels = 0;
    for (size_t i = start; i < RTL_MIN(start + rounds->length, search->count); i++)
        kernels += search->sample[i].kernels;
    return kernels;
}

/* Where all layers are alike, only a gap after every so many shows the step. */
static struct grouping group_rounds(const struct search *search, const struct rounds *rounds)
{
    enum { BEYOND_CHANCE = 5 };
    struct grouping best = {1, 0, BEYOND_CHANCE};
    size_t count = RTL_MIN(rounds->starts.count, (size_t)MOST_ROUNDS);
    if (count < 2 * (size_t)LEAST_REPEATS || rounds->gap > search->usual_gap + MUCH_WIDER ||
        kernels_in_round(search, rounds) > MOST_KERNELS_IN_LAYER)
        return best;
    float gaps[MOST_ROUNDS + 16] = {0};
    double mean = 0, variance = 0;
    for (size_t i = 1; i < count; i++)
        mean += (gaps[i] = search->gaps[rounds->starts.items[i]]) / (double)(count - 1);
    for (size_t i = 1; i < count; i++)
        variance += (gaps[i] - mean) * (gaps[i] - mean) / (double)(count - 1);
    for (size_t size = 2; size <= RTL_MIN(count / LEAST_REPEATS, (size_t)MOST_ROUNDS_IN_STEP);
         size++)
        try_grouping(gaps, count, size, mean, variance, &best);
    return best;
}

/*
 * Two passes through a model are too few to be found as rounds. They show as one round of layers
 * that is longer than the rest, halfway, with a far wider gap in it. Returns where the second
 * begins, or 0.
 */
static size_t find_second_pass(const struct search *search, const struct rounds *rounds)
{
    const size_t *starts = rounds->starts.items, half = rounds->starts.count / 2;
    if (!half || rounds->starts.count % 2 || starts[half] - starts[half - 1] <= rounds->length)
        return 0;
    size_t widest = starts[half - 1] + 1;
    for (size_t i = widest; i <= starts[half]; i++)
        widest = search->gaps[i] > search->gaps[widest] ? i : widest;
    return search->gaps[widest] > search->usual_gap + MUCH_WIDER &&
                   are_alike(search, (const size_t[]){0, widest, search->count})
               ? widest
               : 0;
}

/* One pass through a transformer: each round attends once, and other kernels come before and after.
 */
static bool is_one_pass(const struct rtl_trace *trace, const struct search *search,
                        const struct rounds *rounds)
{
    const size_t *starts = rounds->starts.items, count = rounds->starts.count,
                 start = starts[count / 2];
    size_t attending = 0;
    if (!starts[0] || starts[count - 1] + rounds->length >= search->count ||
        count > MOST_ROUNDS_IN_STEP)
        return false;
    for (size_t i = start; i < RTL_MIN(start + rounds->length, search->count); i++)
        attending += strcmp(rtl_kernel_category(rtl_trace_text(trace, search->sample[i].name)),
                            "Attention") == 0;
    return attending >= 1 && attending <= 2 && rounds->length > 2 * attending;
}

bool rtl_find_repetition(const struct rtl_trace *trace, struct rtl_kernel_sample *sample,
                         struct rtl_cuts *cuts)
{
    if (sample->list.count < LEAST_REPEATS)
        return true;
    if (!rtl_narrow_sample(sample))
        return false;
    struct search search = {sample->list.items, sample->list.count,
                            .gaps = calloc(sample->list.count + 1, sizeof(float))};
    struct rounds rounds = {0};
    if (!search.gaps)
        return false;
    if (search.count >= LEAST_REPEATS) {
        measure_gaps(&search);
        choose_rounds(&search, &rounds);
    }
    const struct grouping grouping = group_rounds(&search, &rounds);
    /* Steps mostly have a gap between them, and layers none. */
    const bool may_be_layers = rounds.starts.count && grouping.size == 1 &&
                               rounds.gap < search.usual_gap + NOTABLY_WIDER &&
                               kernels_in_round(&search, &rounds) <= MOST_KERNELS_IN_LAYER;
    const size_t second_pass = may_be_layers ? find_second_pass(&search, &rounds) : 0;
    if (second_pass) {
        search.out_of_memory |=
            !RTL_PUSH(cuts, 0) || !RTL_PUSH(cuts, second_pass) || !RTL_PUSH(cuts, search.count);
    } else if (may_be_layers && is_one_pass(trace, &search, &rounds)) {
        cuts->count = 0;
    } else if (kernels_in_round(&search, &rounds) > 1 || grouping.size > 1) {
        /* Otherwise it is one kernel over and over at an even pace, which has no steps. */
        for (size_t i = grouping.first; i < rounds.starts.count; i += grouping.size)
            search.out_of_memory |= !RTL_PUSH(cuts, rounds.starts.items[i]);
        size_t end =
            RTL_MIN(rounds.starts.items[rounds.starts.count - 1] + rounds.length, search.count);
        search.out_of_memory |= !RTL_PUSH(cuts, end);
    }
    free(rounds.starts.items);
    free(search.gaps);
    return !search.out_of_memory;
}
