/* What a collector is to do, from variables and from the options that overrule them. */
#include "launch/job_settings.h"

#include "collector/sinks/triggers/conditions.h"
#include "io/draft.h"
#include "spool/settings.h"
#include "spool/system.h"

#include <libgen.h>

enum { RECORDER_BYTES = 64 << 20, DUMP_BYTES = 1 << 30, PAUSE_SECONDS = 300 };

typedef bool setter(struct job_options *job, const char *text, struct rtl_error *err);

static bool set_keep_last(struct job_options *job, const char *text, struct rtl_error *err)
{
    return recorder_parse_limit(text, &job->keep_bytes, &job->keep_ns, err);
}

static bool set_hang_timeout(struct job_options *job, const char *text, struct rtl_error *err)
{
    return rtl_option_set(&(struct rtl_option){.type = RTL_OPTION_TIME}, &job->hang_timeout_ns,
                          text, err) &&
           (job->hang_timeout_ns > 0 || rtl_fail(err, "give a time above 0"));
}

static bool set_on_hang(struct job_options *job, const char *text, struct rtl_error *err)
{
    const struct rtl_option option = {.type = RTL_OPTION_CHOICE,
                                      .choices = (const char *const[]){"report", "kill", NULL}};
    int choice = 0;
    const bool ok = rtl_option_set(&option, &choice, text, err);
    job->kills_on_hang = choice > 0;
    return ok;
}

/* A value may have commas, so only one before NAME= ends a label. */
static bool add_labels(struct job_options *job, const char *text, struct rtl_error *err)
{
    do {
        const char *end = strchrnul(text, ',');
        while (*end && end[1] && end[1 + strcspn(end + 1, ",=")] != '=')
            end = strchrnul(end + 1, ',');
        if (!labels_add(&job->labels, rtl_span_between(text, end), err))
            return false;
        text = end + (*end != '\0');
    } while (*text);
    return true;
}

static bool add_conditions(struct job_options *job, const char *text, struct rtl_error *err)
{
    return conditions_parse(&job->limits, text, err);
}

static bool set_step_marker(struct job_options *job, const char *text, struct rtl_error *err)
{
    struct rtl_pattern *pattern;
    const bool ok = rtl_pattern_compile(job->limits.step_marker = text, &pattern, err);
    rtl_pattern_destroy(pattern);
    return ok;
}

#define FIELD(name, kind) .offset = offsetof(struct job_options, name), .type = RTL_OPTION_##kind

static const struct setting {
    const char *option, *variable;
    setter *set; /* or else it is a plain field */
    size_t offset;
    enum rtl_option_type type;
} settings[] = {
    {"paused", "RTL_PAUSED", FIELD(paused, FLAG)},
    {"keep-last", "RTL_KEEP_LAST", .set = set_keep_last},
    {"metrics-only", SPOOL_ENV_METRICS_ONLY, FIELD(metrics_only, FLAG)},
    {"hang-timeout", "RTL_HANG_TIMEOUT", .set = set_hang_timeout},
    {"on-hang", "RTL_ON_HANG", .set = set_on_hang},
    {"label", "RTL_LABELS", .set = add_labels},
    {"dump-on", "RTL_DUMP_ON", .set = add_conditions},
    {"dump-pause", "RTL_DUMP_PAUSE", FIELD(dump_pause_ns, TIME)},
    {"dump-limit", "RTL_DUMP_LIMIT", FIELD(dump_bytes, SIZE)},
    {"on-dump", "RTL_ON_DUMP", FIELD(on_dump, TEXT)},
    {"step-marker", "RTL_STEP_MARKER", .set = set_step_marker},
    {"shared-dir", "RTL_SHARED_DIR", FIELD(shared_folder, TEXT)},
    {"max-size", NULL, FIELD(max_bytes, SIZE)},
    {"monitor", NULL, FIELD(monitor, FLAG)},
};

static bool apply(const struct setting *setting, struct job_options *job, const char *text,
                  struct rtl_error *err)
{
    if (!*text)
        return rtl_fail(err, "its value is empty");
    return setting->set ? setting->set(job, text, err)
                        : rtl_option_set(&(struct rtl_option){.type = setting->type},
                                         (char *)job + setting->offset, text, err);
}

/* Labels add to those of the variable. */
static bool read_setting(const struct setting *setting, const struct cli_call *call,
                         struct job_options *job, struct rtl_error *err)
{
    const char *value = setting->variable ? spool_variable(setting->variable) : NULL;
    const size_t count = call ? call->given.count : 0;
    for (size_t i = 0; i < count && setting->set != add_labels; i++)
        value = strcmp(call->given.items[i].option->name, setting->option) == 0 ? NULL : value;
    if (value && !apply(setting, job, value, err))
        return rtl_error_prefix(err, "%s", setting->variable);
    for (size_t i = 0; i < count; i++) {
        const struct rtl_given_option *given = &call->given.items[i];
        if (strcmp(given->option->name, setting->option) == 0 &&
            !apply(setting, job, given->text, err))
            return rtl_error_prefix(err, "--%s", setting->option);
    }
    return true;
}

static bool has_option(const struct cli_call *call, const char *name)
{
    for (size_t i = 0; call && i < call->given.count; i++)
        if (strcmp(call->given.items[i].option->name, name) == 0)
            return true;
    return false;
}

bool job_settings_read(const struct cli_call *call, struct job_options *job, struct rtl_error *err)
{
    job->dump_pause_ns = PAUSE_SECONDS * SPOOL_SECOND;
    job->dump_bytes = DUMP_BYTES;
    labels_from_cluster(&job->labels);
    for (size_t i = 0; i < RTL_COUNT(settings); i++)
        if (!read_setting(&settings[i], call, job, err))
            return false;
    /* A cluster may set the variables for all, and whoever runs rocprofv3 wants its files. */
    if (call && call->compat && !has_option(call, "metrics-only")) {
        job->metrics_only = false;
        if (!has_option(call, "dump-on"))
            job->limits = (struct meter_limits){0};
    }
    const bool has_recorder = job->keep_bytes || job->keep_ns;
    if (job->metrics_only && !has_recorder)
        job->keep_bytes = RECORDER_BYTES;
    if ((has_recorder || job->metrics_only) && (job->max_bytes || job->monitor))
        return rtl_fail(err, "--%s and --%s do not go together",
                        job->metrics_only ? "metrics-only" : "keep-last",
                        job->monitor ? "monitor, whose samples are never dropped,"
                                     : "max-size, which keeps the first events,");
    if (job->limits.kinds && !has_recorder && !job->metrics_only)
        return call && !has_option(call, "dump-on")
                   ? (job->limits = (struct meter_limits){0}, true)
                   : rtl_fail(err, call ? "--dump-on needs a flight recorder; add --metrics-only "
                                          "or --keep-last"
                                        : "RTL_DUMP_ON needs a flight recorder; set "
                                          "RTL_METRICS_ONLY=1 or RTL_KEEP_LAST");
    return !job->limits.kinds || job->dump_bytes >= job->keep_bytes ||
           rtl_fail(err,
                    "the limit on dumps is less than one may take; raise --dump-limit, or "
                    "lower --keep-last from %lldM",
                    (long long)(job->keep_bytes >> 20));
}

static bool may_write(const char *folder, const char *what, struct rtl_error *err)
{
    return access(folder, W_OK | X_OK) == 0 ||
           rtl_fail_errno(err, "%s: cannot write %sin this folder", folder, what);
}

bool job_settings_prepare(const struct job_options *job, struct rtl_error *err)
{
    char output[PATH_MAX];
    snprintf(output, sizeof output, "%s", job->output);
    return (!job->shared_folder ||
            (rtl_make_folder(job->shared_folder, err) && may_write(job->shared_folder, "", err))) &&
           (!job->metrics_only || !(job->limits.kinds || job->hang_timeout_ns) ||
            may_write(dirname(output), "dumps ", err));
}
