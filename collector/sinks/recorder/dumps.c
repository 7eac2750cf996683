/* The dumps that nobody asked for at that moment: their names, and the user's --on-dump. */
#include "collector/sinks/recorder/dumps.h"

#include "io/draft.h"

#include <ctype.h>
#include <libgen.h>
#include <stdio.h>

const char *dumps_host(const struct labels *labels, char room[DUMP_ORIGIN_BYTES])
{
    snprintf(room, DUMP_ORIGIN_BYTES, "%.64s", labels->items[LABEL_HOST].value);
    for (char *at = room; *at; at++)
        *at = isalnum((unsigned char)*at) || *at == '-' ? *at : '_';
    return room;
}

const char *dumps_origin(const struct metrics *metrics, char room[DUMP_ORIGIN_BYTES])
{
    size_t size = strlen(dumps_host(&metrics->job.labels, room));
    if (metrics->job.rank_count == 1 && metrics->ranks->rank >= 0)
        size += (size_t)snprintf(room + size, DUMP_ORIGIN_BYTES - size, "-rank%d",
                                 metrics->ranks->rank);
    snprintf(room + size, DUMP_ORIGIN_BYTES - size, "-%s", metrics->job.run);
    return room;
}

void dumps_name(const char *output, const char *kind, const struct metrics *metrics,
                char path[DUMP_NAME_BYTES])
{
    char date[32], origin[DUMP_ORIGIN_BYTES], word[200];
    struct tm parts;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){time(NULL)}, &parts));
    snprintf(word, sizeof word, "%s-%s-%s", kind, date, dumps_origin(metrics, origin));
    snprintf(path, DUMP_NAME_BYTES, "%s", output);
    rtl_make_folder(dirname(path), &(struct rtl_error){0}); /* the job may have removed it */
    claim_name_beside(output, word, path, DUMP_NAME_BYTES);
}

void dumps_announce(struct dumps *dumps, const char *path, collector_logger *say)
{
    struct helper *helper = dumps->commands;
    struct rtl_error err;
    dumps->count++;
    if (!dumps->command)
        return;
    while (helper < dumps->commands + DUMPS_MOST_COMMANDS && helper->pid)
        helper++;
    if (helper == dumps->commands + DUMPS_MOST_COMMANDS)
        say("--on-dump is not run for %s, as %d earlier ones have yet to end", path,
            DUMPS_MOST_COMMANDS);
    else if (!helper_start_command(helper, dumps->command, path, &err))
        say("--on-dump: %s", err.message);
}

bool dumps_check_commands(struct dumps *dumps, collector_logger *say)
{
    bool any_runs = false;
    for (struct helper *each = dumps->commands; each < dumps->commands + DUMPS_MOST_COMMANDS;
         each++) {
        struct rtl_error err;
        if (each->pid && helper_check(each, false, &err) == HELPER_FAILED)
            say("--on-dump: %s", err.message);
        any_runs |= each->pid != 0;
    }
    return any_runs;
}
