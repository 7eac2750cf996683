/*
 * Steps with no markers. Now and then a sample of the kernels is searched for rounds, and a kernel
 * that each round has equally often then tells where the next ones begin.
 */
#include "collector/sinks/meter/steps.h"

#include "spool/system.h"

#define FIRST_SEARCH_NS (500 * SPOOL_MS)
#define REST_NS (60 * SPOOL_SECOND)

enum { MOST_SAMPLED = 1 << 17, LEAST_ROUNDS = 3, ROUNDS_CHECKED = 6 };

void steps_take_anchor(struct steps *steps, int64_t start_ns)
{
    struct step_rounds *rounds = &steps->rounds;
    struct live_step *step = &rounds->current;
    if (start_ns <= step->begin_ns || ++rounds->seen < rounds->anchor.every)
        return;
    rounds->seen = 0;
    step->period = (struct rtl_interval){step->begin_ns, start_ns};
    if (!step->begin_ns || RTL_PUSH(&steps->ended, *step))
        *step = (struct live_step){-1, .begin_ns = start_ns};
}

struct rtl_sampled_kernel *steps_add_to_sample(struct steps *steps)
{
    __typeof__(steps->rounds.sample.list) *list = &steps->rounds.sample.list;
    const bool has_room = RTL_RESERVE(list, list->count + 1);
    steps->rounds.is_sampling = has_room && list->count + 1 < MOST_SAMPLED;
    return has_room ? &list->items[list->count++] : NULL;
}

/* Gives each name the number of times that it occurs in each of the last rounds, or else 0. */
static bool count_in_rounds(const struct rtl_sampled_kernel *kernels, const size_t *cuts,
                            size_t rounds, size_t names, uint32_t *counts)
{
    uint32_t *these = calloc(names, sizeof *these);
    for (size_t round = 0; these && round < rounds; round++) {
        for (size_t i = cuts[round]; i < cuts[round + 1]; i++)
            these[kernels[i].name]++;
        for (size_t name = 0; name < names; name++) {
            counts[name] = !round || counts[name] == these[name] ? these[name] : 0;
            these[name] = 0;
        }
    }
    free(these);
    return these;
}

/* The earliest of a round's rarest kernels; but the present anchor stays as long as it serves. */
static struct step_anchor choose_anchor(struct step_rounds *rounds, const struct rtl_trace *names)
{
    const size_t name_count = rtl_strtab_limit(&names->strings);
    struct step_anchor best = {0};
    struct rtl_cuts cuts = {0};
    uint32_t *counts = calloc(name_count, sizeof *counts);
    /* The last round may be cut short. */
    const size_t whole =
                     counts && rtl_find_repetition(names, &rounds->sample, &cuts) && cuts.count > 2
                         ? cuts.count - 2
                         : 0,
                 checked = RTL_MIN(whole, (size_t)ROUNDS_CHECKED);
    const struct rtl_sampled_kernel *kernels = rounds->sample.list.items;
    if (whole >= LEAST_ROUNDS &&
        count_in_rounds(kernels, cuts.items + whole - checked, checked, name_count, counts)) {
        for (size_t i = cuts.items[whole - 1]; i < cuts.items[whole]; i++)
            if (counts[kernels[i].name] && (!best.every || counts[kernels[i].name] < best.every))
                best =
                    (struct step_anchor){kernels[i].name, kernels[i].gpu, counts[kernels[i].name]};
        if (rounds->proposed.every && counts[rounds->proposed.name] == rounds->proposed.every)
            best = rounds->proposed;
    }
    free(cuts.items);
    free(counts);
    return best;
}

static bool are_same(struct step_anchor a, struct step_anchor b)
{
    return a.name == b.name && a.gpu == b.gpu && a.every == b.every;
}

static void adopt(struct steps *steps, bool is_full)
{
    struct step_rounds *rounds = &steps->rounds;
    const bool is_first = !steps->count;
    rounds->anchor = rounds->proposed;
    rounds->current = (struct live_step){0};
    rounds->seen = rounds->anchor.every;
    steps->count = 0;
    for (size_t i = 0; is_first && rounds->anchor.every && i < rounds->sample.list.count; i++) {
        const struct rtl_sampled_kernel *kernel = &rounds->sample.list.items[i];
        steps_follow_anchor(steps, kernel->name, kernel->gpu,
                            (struct rtl_interval){kernel->start_ns, kernel->end_ns},
                            kernel->kernels);
    }
    if (is_full)
        rounds->current = (struct live_step){0};
}

static void rest(struct step_rounds *rounds, int64_t until_ns)
{
    free(rounds->sample.list.items);
    rounds->sample = (struct rtl_kernel_sample){0};
    rounds->is_sampling = false;
    rounds->search_at_ns = 0;
    rounds->rest_until_ns = until_ns;
}

/* A short sample may show a model's layers as rounds, so one twice as long must agree. */
void steps_search(struct steps *steps, const struct rtl_trace *names, int64_t now_ns)
{
    struct step_rounds *rounds = &steps->rounds;
    const size_t count = rounds->sample.list.count;
    const bool is_full = count == MOST_SAMPLED;
    if (steps->by_markers) {
        rest(rounds, 0);
        return;
    }
    rounds->is_sampling = !is_full && now_ns >= rounds->rest_until_ns;
    if (!count)
        return;
    if (!rounds->search_at_ns)
        rounds->search_at_ns = now_ns + (rounds->anchor.every ? REST_NS : FIRST_SEARCH_NS);
    if (now_ns < rounds->search_at_ns)
        return;
    const int64_t length_ns = now_ns - rounds->sample.list.items->start_ns;
    const bool is_last = is_full || length_ns >= (rounds->anchor.every ? REST_NS : 60 * REST_NS);
    const struct step_anchor earlier = rounds->proposed;
    rounds->proposed = choose_anchor(rounds, names);
    if (!are_same(rounds->proposed, rounds->anchor) &&
        (is_full || (earlier.every && are_same(rounds->proposed, earlier))))
        adopt(steps, is_full);
    rounds->search_at_ns = now_ns + RTL_MIN(length_ns, REST_NS);
    if (is_full || (is_last && are_same(rounds->proposed, rounds->anchor)))
        rest(rounds, now_ns + REST_NS);
}
