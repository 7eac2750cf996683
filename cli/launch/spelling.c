/* A plan's options, in the words that the installed rocprofv3 takes. */
#include "launch/spelling.h"

#include "base/span.h"
#include "launch/sampling.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LACKS "%s is too old for --%s%s%s; drop that, or name a newer ROCm with --rocm-root"

void words_add(struct words *words, const char *word)
{
    words->out_of_memory |= !word || !RTL_PUSH(&words->list, word);
}

void words_add_each(struct words *words, const char *text, const char *separators)
{
    for (size_t size; (size = strcspn(text += strspn(text, separators), separators)); text += size)
        words_add(words, rtl_arena_copy(&words->arena, text, size));
}

void words_free(struct words *words)
{
    free(words->list.items);
    rtl_arena_free(&words->arena);
}

static void add_name(struct words *words, const char *name)
{
    words_add(words, rtl_arena_format(&words->arena, "--%s", name));
}

static bool is_among(const char *name, const char *list)
{
    const char *found = list;
    while ((found = strstr(found + 1, name)) && !(found[-1] == ' ' && found[strlen(name)] == ' '))
        continue;
    return found != NULL;
}

/* Under rtl's own name, outputs are made from the database, so their options stay with us. */
static bool is_passed_on(const struct plan *plan, const struct rtl_option *option)
{
    static const char never[] =
        " input output-directory pmc pmc-groups pmc-group-interval counters-by "
        "force store-command list-avail no-timeline version doctor echo profile-mpi-ranks "
        "duration attach-duration-msec attach-children attach-sync-output ";
    static const char of_outputs[] =
        " output output-format output-config minimum-output-data stats summary summary-per-domain "
        "summary-groups summary-output-file summary-units agent-index ";
    static const char of_timelines[] =
        " group-by-queue perfetto-buffer-size perfetto-buffer-fill-policy ";
    if (is_among(option->name, never))
        return false;
    return plan->call.compat ||
           !(is_among(option->name, of_outputs) ||
             (is_among(option->name, of_timelines) && plan->args->backend != TRACE_SYSTEM_BACKEND));
}

/* Whether a rocprofv3 without the option does what it asks all the same, or rtl has done it. */
static bool is_met_anyway(const char *name, const char *value)
{
    static const char always[] = " rocm-root sdk-version sdk-soversion mpi-world-rank-variable "
                                 "mpi-world-size-variable suppress-marker-preload ";
    static const char *const defaults[][2] = {{"perfetto-backend", "inprocess"},
                                              {"replay-mode", "application"}};
    for (size_t i = 0; i < RTL_COUNT(defaults); i++)
        if (strcmp(name, defaults[i][0]) == 0)
            return strcasecmp(value, defaults[i][1]) == 0;
    return is_among(name, always);
}

static const char *last_value(const struct plan *plan, const char *name)
{
    const char *last = NULL;
    for (size_t i = 0; i < plan->call.given.count; i++)
        if (strcmp(plan->call.given.items[i].option->name, name) == 0)
            last = plan->call.given.items[i].text;
    return last;
}

static bool says(const char *value, bool wanted)
{
    bool on;
    return value &&
           rtl_option_set(&(struct rtl_option){.type = RTL_OPTION_BOOLEAN}, &on, value,
                          &(struct rtl_error){0}) &&
           on == wanted;
}

/* The parts of the newest release's unions. An older one has those that it has options for. */
static const char *parts_of(const char *name)
{
#define RUNTIME_PARTS                                                                             \
    "marker kernel kfd memory-copy memory-allocation scratch-memory rccl ompt rocdecode rocjpeg " \
    "rocshmem hipfile"
    static const char *const unions[][2] = {
        {"sys-trace", "hip hsa " RUNTIME_PARTS},
        {"runtime-trace", "hip-runtime " RUNTIME_PARTS},
        {"hip-trace", "hip-runtime hip-compiler"},
        {"hsa-trace", "hsa-core hsa-amd hsa-image hsa-finalizer"},
        {"kfd-trace", "kfd-page-migration kfd-page-mapping kfd-queue kfd-dropped-events"},
    };
    for (size_t i = 0; i < RTL_COUNT(unions); i++)
        if (strcmp(name, unions[i][0]) == 0)
            return unions[i][1];
    return "";
}

static bool next_part(const char **parts, char name[64])
{
    const size_t size = strcspn(*parts, " ");
    snprintf(name, 64, "%.*s-trace", (int)size, *parts);
    *parts += size + ((*parts)[size] == ' ');
    return size;
}

static bool has_part_off(const struct plan *plan, const char *name)
{
    char part[64];
    for (const char *parts = parts_of(name); next_part(&parts, part);)
        if (says(last_value(plan, part), false) || has_part_off(plan, part))
            return true;
    return false;
}

/* Before 7.0 a union overrules a part that is off, so then its other parts are named instead. */
static bool add_switch(struct words *words, const struct plan *plan, const char *name)
{
    char part[64];
    bool is_added = dialect_has(&plan->dialect, name);
    if (is_added && !has_part_off(plan, name)) {
        add_name(words, name);
        return true;
    }
    for (const char *parts = parts_of(name); next_part(&parts, part);)
        is_added |= !last_value(plan, part) && add_switch(words, plan, part);
    return is_added;
}

/* rocprofv3 takes some choices in lower case alone. */
static bool add_choice(struct words *words, const struct plan *plan, const char *name,
                       struct rtl_span typed, struct rtl_error *err)
{
    char *value = rtl_arena_copy(&words->arena, typed.data, typed.size);
    if (!value)
        return rtl_fail_memory(err);
    for (char *at = value; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const bool is_known = dialect_has_choice(&plan->dialect, name, value);
    /* Where `env` and `config` are not levels of their own, `info` prints the settings. */
    words_add(words, is_known ? value : "info");
    return is_known || strcmp(name, "log-level") == 0 ||
           rtl_fail(err, LACKS, plan->rocprofv3, name, " ", value);
}

/* rocprofv3 keeps only the last list of an option that is given twice. */
static bool add_list(struct words *words, const struct plan *plan, const struct rtl_option *option,
                     const char *name, struct rtl_error *err)
{
    add_name(words, name);
    for (size_t i = 0, size; i < plan->call.given.count; i++) {
        const char *text = plan->call.given.items[i].text;
        if (plan->call.given.items[i].option != option)
            continue;
        if (option->letter != 'f')
            words_add_each(words, text, "");
        for (; option->letter == 'f' && (size = strcspn(text += strspn(text, ", "), ", "));
             text += size)
            if (!add_choice(words, plan, name, (struct rtl_span){text, size}, err))
                return false;
    }
    return true;
}

static bool add_option(struct words *words, const struct plan *plan,
                       const struct rtl_option *option, struct rtl_error *err)
{
    const char *name = option->alias ? option->alias : option->name;
    const char *value = last_value(plan, option->name);
    const bool is_switch = option->type == RTL_OPTION_BOOLEAN || option->type == RTL_OPTION_FLAG;
    const bool may_be_switch = is_switch || strcmp(name, "ompt-trace") == 0;
    if (!value || (is_switch && says(value, true) && add_switch(words, plan, name)))
        return true;
    if (!dialect_has(&plan->dialect, name))
        return (may_be_switch && says(value, false)) || is_met_anyway(name, value) ||
               rtl_fail(err, LACKS, plan->rocprofv3, option->name, "", "");
    if (option->type == RTL_OPTION_TEXTS)
        return add_list(words, plan, option, name, err);
    if (is_switch && !dialect_can_negate(&plan->dialect, name))
        return true; /* it is off unless it is given */
    /* argparse would take such a value for an option. */
    if (*value == '-') {
        words_add(words, rtl_arena_format(&words->arena, "--%s=%s", name, value));
        return true;
    }
    add_name(words, name);
    if (option->type == RTL_OPTION_CHOICE)
        return add_choice(words, plan, name, rtl_span_of(value), err);
    words_add(words, value);
    return true;
}

bool spell_require(const struct plan *plan, const char *name, const char *option,
                   struct rtl_error *err)
{
    return dialect_has(&plan->dialect, name) ||
           rtl_fail(err, LACKS, plan->rocprofv3, option, "", "");
}

static bool add_options(struct words *words, const struct plan *plan, const char *only,
                        struct rtl_error *err)
{
    const struct rtl_options options = cli_options_of(&plan->call);
    const struct rtl_option *option;
    words_add(words, plan->rocprofv3);
    for (size_t i = 0; (option = rtl_option_at(&options, i, NULL)); i++)
        if ((only ? is_among(option->name, only) : is_passed_on(plan, option)) &&
            !add_option(words, plan, option, err))
            return false;
    return true;
}

/* It has no defaults for these. */
static void complete_sampling(struct words *words, const struct plan *plan)
{
    const struct spool_sampling *sampling = &plan->filters.sampling;
    const char *const options[][2] = {
        {"pc-sampling-beta-enabled", NULL},
        {"pc-sampling-method", sampling_methods[sampling->method]},
        {"pc-sampling-unit", sampling_units[sampling->unit]},
        {"pc-sampling-interval", rtl_arena_format(&words->arena, "%" PRIu64, sampling->interval)}};
    words->out_of_memory |= !options[3][1];
    for (size_t i = 0; sampling->method && i < RTL_COUNT(options); i++) {
        if (trace_given(&plan->call, options[i][0]))
            continue;
        add_name(words, options[i][0]);
        if (options[i][1])
            words_add(words, options[i][1]);
    }
}

bool spell_options(struct words *words, const struct plan *plan, struct rtl_error *err)
{
    if (!add_options(words, plan, NULL, err))
        return false;
    if (plan->call.compat)
        return true;
    complete_sampling(words, plan);
    if (!trace_given(&plan->call, "kernel-trace"))
        add_name(words, "kernel-trace");
    words_add_each(words, "--output-file %pid% --output-format csv", " ");
    if (plan->args->backend == TRACE_SYSTEM_BACKEND)
        words_add(words, "pftrace");
    if (plan->lacks_csv)
        words_add(words, "rocpd");
    return true;
}

bool spell_listing(struct words *words, const struct plan *plan, struct rtl_error *err)
{
    if (!add_options(words, plan, " extra-counters pc-sampling-beta-enabled ", err))
        return false;
    add_name(words, dialect_has(&plan->dialect, "list-avail") ? "list-avail" : "list-metrics");
    return true;
}
