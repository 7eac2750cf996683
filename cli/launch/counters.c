/* How a plan's groups of counters reach the installed rocprofv3. */
#include "launch/counters.h"

#include "spool/settings.h"

#include <cjson/cJSON.h>
#include <unistd.h>

size_t counters_of_list(struct words *words, const struct plan *plan, size_t group)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->call.given.count; i++) {
        const struct rtl_given_option *setting = &plan->call.given.items[i];
        if (!trace_option_lists_counters(setting->option))
            continue;
        count += !setting->continues;
        if (words && count == group)
            words_add_each(words, setting->text, ", \t");
    }
    return count;
}

static bool is_replayed(const struct plan *plan)
{
    return plan->args->replay_mode == TRACE_KERNEL_REPLAY;
}

bool counters_take_turns(const struct plan *plan)
{
    return plan->args->counter_groups.count ||
           (plan->args->counters.count && plan->args->group_interval != RTL_UNKNOWN);
}

size_t counters_passes(const struct plan *plan)
{
    return counters_take_turns(plan) || is_replayed(plan)
               ? 1
               : RTL_MAX(counters_of_list(NULL, plan, 0), 1);
}

bool counters_need_text_file(const struct plan *plan)
{
    return plan->args->counters.count && !dialect_has(&plan->dialect, "pmc");
}

bool counters_check(const struct plan *plan, struct rtl_error *err)
{
    /* An older one ignores the job's keys. They came with this option, in 7.0. */
    return !counters_take_turns(plan) ||
           spell_require(plan, "agent-index",
                         plan->args->counter_groups.count ? "pmc-groups" : "pmc-group-interval",
                         err);
}

static bool print_passes(FILE *file, const struct plan *plan, size_t pass)
{
    bool ok = true;
    for (size_t group = 1; group <= counters_of_list(NULL, plan, 0); group++) {
        struct words names = {0};
        if (pass != EVERY_PASS && pass != group)
            continue;
        counters_of_list(&names, plan, group);
        fputs("pmc:", file);
        for (size_t i = 0; i < names.list.count; i++)
            fprintf(file, " %s", names.list.items[i]);
        fputc('\n', file);
        ok &= !names.out_of_memory;
        words_free(&names);
    }
    return ok;
}

static bool print_job(FILE *file, const struct plan *plan)
{
    cJSON *document = cJSON_CreateObject(), *job = cJSON_CreateObject();
    bool ok = cJSON_AddItemToArray(cJSON_AddArrayToObject(document, "jobs"), job);
    cJSON *groups = cJSON_AddArrayToObject(job, "pmc_groups");
    for (size_t group = 1; ok && group <= counters_of_list(NULL, plan, 0); group++) {
        struct words names = {0};
        counters_of_list(&names, plan, group);
        ok = !names.out_of_memory &&
             (!names.list.count ||
              cJSON_AddItemToArray(
                  groups, cJSON_CreateStringArray(names.list.items, (int)names.list.count)));
        words_free(&names);
    }
    if (ok && plan->args->group_interval != RTL_UNKNOWN)
        ok = cJSON_AddNumberToObject(job, "pmc_group_interval", (double)plan->args->group_interval);
    char *text = ok ? cJSON_PrintUnformatted(document) : NULL;
    ok = text && fputs(text, file) >= 0;
    cJSON_free(text);
    cJSON_Delete(document);
    return ok;
}

/* rocprofv3 tells a file's format by its name. */
static bool write_file(const struct plan *plan, size_t pass, char path[PATH_MAX],
                       struct rtl_error *err)
{
    const char *folder = spool_variable("TMPDIR"),
               *ending = counters_take_turns(plan) ? ".json" : ".txt";
    folder = folder ? folder : P_tmpdir;
    snprintf(path, PATH_MAX, "%s/rtl-counters-XXXXXX%s", folder, ending);
    const int fd = mkstemps(path, (int)strlen(ending));
    if (fd < 0)
        *path = '\0';
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    bool ok = file &&
              (counters_take_turns(plan) ? print_job(file, plan) : print_passes(file, plan, pass));
    ok &= file && fclose(file) == 0;
    return ok || rtl_fail_errno(err, "%s: cannot write the counters for rocprofv3 there", folder);
}

bool counters_add(struct words *words, const struct plan *plan, size_t pass, char file[PATH_MAX],
                  struct rtl_error *err)
{
    *file = '\0';
    if (counters_take_turns(plan) || counters_need_text_file(plan)) {
        words_add(words, "--input");
        words_add(words, file);
        return write_file(plan, pass, file, err);
    }
    for (size_t group = 1; group <= counters_of_list(NULL, plan, 0); group++) {
        if (group == pass || is_replayed(plan)) {
            words_add(words, "--pmc");
            counters_of_list(words, plan, group);
        }
    }
    return true;
}
