/* What a job is called in metrics and in its traces. */
#include "collector/job/labels.h"

#include "base/array.h"
#include "collector/job/find.h"
#include "spool/settings.h"
#include "spool/system.h"
#include "text/number.h"

#define TORCHRUN_ID "TORCHELASTIC_RUN_ID"

static void name_job(struct labels *labels, const char *name, size_t size)
{
    snprintf(labels->items[LABEL_JOB].value, sizeof labels->items->value, "%.*s", (int)size, name);
    labels->job_is_named = true;
}

static void name_by_torchrun(struct labels *labels, const char *id)
{
    if (id && *id && strcmp(id, "none") != 0)
        name_job(labels, id, strlen(id));
}

/* The pods of an indexed Job, a StatefulSet or a PyTorchJob are NAME-3 or NAME-worker-3. */
static void name_by_pod(struct labels *labels, const char *pod)
{
    static const char *const roles[] = {"-worker", "-master", "-launcher"};
    size_t size = strlen(pod);
    while (size && rtl_is_digit(pod[size - 1]))
        size--;
    size = size > 1 && pod[size] && pod[size - 1] == '-' ? size - 1 : strlen(pod);
    for (size_t i = 0; i < RTL_COUNT(roles); i++)
        if (size > strlen(roles[i]) &&
            strncmp(pod + size - strlen(roles[i]), roles[i], strlen(roles[i])) == 0)
            size -= strlen(roles[i]);
    name_job(labels, pod, size);
}

void labels_from_cluster(struct labels *labels)
{
    struct utsname system = {0};
    const bool is_pod = spool_variable("KUBERNETES_SERVICE_HOST");
    const char *node = is_pod ? spool_variable("NODE_NAME") : NULL,
               *slurm = spool_variable("SLURM_JOB_ID");
    uname(&system);
    *labels = (struct labels){LABELS_OF_OURS, .items = {{.name = "host"}, {.name = "job_id"}}};
    snprintf(labels->items[LABEL_HOST].value, sizeof labels->items->value, "%s",
             node ? node : system.nodename);
    snprintf(labels->items[LABEL_JOB].value, sizeof labels->items->value, "%d", (int)getpid());
    if (slurm)
        name_job(labels, slurm, strlen(slurm));
    else if (is_pod)
        name_by_pod(labels, system.nodename);
    else
        name_by_torchrun(labels, spool_variable(TORCHRUN_ID));
}

void labels_learn_job(struct labels *labels, const struct spool_header *process)
{
    char id[PATH_MAX];
    if (!labels->job_is_named && process->rank >= 0 &&
        process->pid_namespace == spool_pid_namespace() &&
        find_variable_of(process->pid, TORCHRUN_ID, id))
        name_by_torchrun(labels, id);
}

static bool is_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return *name && !name[strspn(name, allowed)] && !rtl_is_digit(*name) &&
           strncmp(name, "__", 2) != 0;
}

static bool is_taken(const char *name)
{
    static const char *const taken[] = {"gpu",      "rank",   "run",     "le",
                                        "category", "kernel", "cause",   "direction",
                                        "trigger",  "pid",    "command", "version"};
    for (size_t i = 0; i < RTL_COUNT(taken); i++)
        if (strcmp(name, taken[i]) == 0)
            return true;
    return false;
}

bool labels_add(struct labels *labels, struct rtl_span text, struct rtl_error *err)
{
    struct label label = {0};
    const char *equals = memchr(text.data, '=', text.size);
    if (!equals)
        return rtl_fail(err, "'%.*s' is not NAME=VALUE", RTL_SPAN_ARGS(text));
    const struct rtl_span name = rtl_span_trim(
                              (struct rtl_span){text.data, (size_t)(equals - text.data)}),
                          value = rtl_span_trim((struct rtl_span){
                              equals + 1, (size_t)(text.data + text.size - equals - 1)});
    if (name.size >= sizeof label.name || value.size >= sizeof label.value)
        return rtl_fail(err, "'%.*s' is too long: a name may have %zu bytes, and a value %zu",
                        RTL_SPAN_ARGS(name), sizeof label.name - 1, sizeof label.value - 1);
    memcpy(label.name, name.data, name.size);
    memcpy(label.value, value.data, value.size);
    if (!is_name(label.name))
        return rtl_fail(err,
                        "'%s' cannot name a label; use letters, digits and _, from a letter on",
                        label.name);
    if (is_taken(label.name))
        return rtl_fail(err, "rtl sets the label '%s' itself; choose another name", label.name);
    if (!value.size)
        return rtl_fail(err, "the label '%s' has no value", label.name);
    size_t at = 0;
    while (at < labels->count && strcmp(labels->items[at].name, label.name) != 0)
        at++;
    if (at == LABELS_MOST)
        return rtl_fail(err, "a job may have %d labels of its own", LABELS_MOST - LABELS_OF_OURS);
    labels->items[at] = label;
    labels->count += at == labels->count;
    labels->job_is_named |= at == LABEL_JOB;
    return true;
}

bool labels_are_sound(const struct labels *labels)
{
    bool are_sound = labels->count >= LABELS_OF_OURS && labels->count <= LABELS_MOST;
    for (size_t i = 0; are_sound && i < labels->count; i++) {
        const struct label *label = &labels->items[i];
        are_sound = memchr(label->name, 0, sizeof label->name) && is_name(label->name) &&
                    !is_taken(label->name) && memchr(label->value, 0, sizeof label->value);
        for (size_t earlier = 0; are_sound && earlier < i; earlier++)
            are_sound = strcmp(labels->items[earlier].name, label->name) != 0;
    }
    return are_sound;
}
