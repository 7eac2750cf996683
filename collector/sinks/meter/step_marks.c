/* Which of a process's markers begin its steps, decided as they come. */
#include "collector/sinks/meter/steps.h"

#include "analysis/steps/load.h"
#include "analysis/steps/markers.h"
#include "text/number.h"

/* Mere repetition shows only in a whole trace, and a live job's annotations are one family. */
static enum rtl_step_precedence precedence_of(const char *text)
{
    const enum rtl_step_precedence found = rtl_step_precedence_of(text);
    return found == RTL_STEP_REPEATED   ? RTL_STEP_NONE
           : found == RTL_STEP_DETAILED ? RTL_STEP_ANNOTATION
                                        : found;
}

/* Of all but its digits. `number` is the last run of those, or -1. */
static uint64_t hash_of(const char *text, int64_t *number)
{
    uint64_t hash = 1;
    *number = -1;
    for (bool in_number = false; *text; text++) {
        if (rtl_is_digit(*text))
            *number = (in_number ? *number % (INT64_C(1) << 56) * 10 : 0) + (*text - '0');
        else
            hash = hash * 131 + (unsigned char)*text;
        in_number = rtl_is_digit(*text);
    }
    return hash;
}

static enum rtl_step_precedence recall(struct step_marks *marks, uint64_t hash, const char *text)
{
    __typeof__(*marks->known) *known = &marks->known[(hash ^ hash >> 20) % STEPS_KNOWN_NAMES];
    if (known->hash != hash) {
        known->hash = hash;
        known->precedence = precedence_of(text);
    }
    return known->precedence;
}

/* When all places are taken, the rarest gives way, since ids with letters never recur. */
static struct step_family *family_for(struct step_marks *marks, uint64_t key, int precedence)
{
    struct step_family *rarest = NULL;
    for (struct step_family *each = marks->families; each < marks->families + marks->count;
         each++) {
        if (each->key == key)
            return each;
        if (each != &marks->families[marks->leader] && (!rarest || each->count < rarest->count))
            rarest = each;
    }
    struct step_family *family =
        marks->count < STEPS_FAMILIES || !rarest ? &marks->families[marks->count++] : rarest;
    *family = (struct step_family){key, .number = -1, .precedence = precedence};
    return family;
}

/* Of two alike the earlier leads, as a step begins before its parts; unless it has ceased. */
static bool takes_over(const struct step_family *family, const struct step_family *leader)
{
    enum { LEAST_RUN = 8, BEYOND_USUAL = 4 };
    if (family->precedence > leader->precedence)
        return family->precedence >= RTL_STEP_PROFILER || family->count >= 2;
    return (family->precedence == leader->precedence && family < leader && family->count >= 2) ||
           family->since > LEAST_RUN + BEYOND_USUAL * family->most_between;
}

static enum step_phase phase_of(const char *text)
{
    struct rtl_step_load load;
    const char *phase = rtl_parse_step_load(text, &load) ? rtl_step_phase(&load) : NULL;
    return !phase          ? STEP_PLAIN
           : *phase == 'p' ? STEP_PREFILL
           : *phase == 'd' ? STEP_DECODE
                           : STEP_MIXED;
}

const struct live_step *steps_take_marker(struct steps *steps, struct step_marker marker,
                                          struct rtl_pattern *chosen)
{
    struct step_marks *marks = &steps->marks;
    int64_t number;
    if (chosen ? !rtl_pattern_found(chosen, marker.text) : !marker.is_range)
        return NULL;
    const uint64_t hash = hash_of(marker.text, &number);
    const enum rtl_step_precedence precedence =
        chosen ? RTL_STEP_CHOSEN : recall(marks, hash, marker.text);
    if (precedence == RTL_STEP_NONE)
        return NULL;
    struct step_family *family = family_for(
        marks, (precedence >= RTL_STEP_ANNOTATION ? precedence : hash) << 22 ^ (uint32_t)marker.tid,
        precedence);
    family->count++;
    family->since++;
    family->number = RTL_MAX(precedence == RTL_STEP_ANNOTATION ? -1 : number, family->number + 1);
    if (family != &marks->families[marks->leader]) {
        if (!takes_over(family, &marks->families[marks->leader]))
            return NULL;
        marks->leader = (size_t)(family - marks->families);
        steps_interrupt(steps);
        steps->count = 0;
    }
    for (struct step_family *each = marks->families; each < marks->families + marks->count;
         each++) {
        each->most_between = RTL_MAX(each->most_between, each->since);
        each->since = 0;
    }
    steps->by_markers |= family->count >= 2 || precedence >= RTL_STEP_PROFILER;
    steps_begin(steps, (struct live_step){family->number, marker.time_ns,
                                          .phase = precedence == RTL_STEP_ANNOTATION
                                                       ? phase_of(marker.text)
                                                       : STEP_PLAIN});
    return steps->open.count ? &steps->open.items[steps->open.count - 1] : NULL;
}
