/* The dumps that nobody asked for at that moment: their names, and the user's --on-dump. */
#include "collector/sinks/recorder/dumps.h"

#include "io/draft.h"
#include "spool/rank.h"

#include <ctype.h>
#include <libgen.h>
#include <stdio.h>

const char *dumps_origin(const struct labels *labels, char room[128])
{
    const struct spool_rank place = spool_rank_of_process();
    const int size = snprintf(room, 128, "%.64s", labels->items[LABEL_HOST].value);
    for (char *at = room; *at; at++)
        *at = isalnum((unsigned char)*at) || *at == '-' ? *at : '_';
    if (place.size > 1)
        snprintf(room + size, 128 - (size_t)size, "-rank%d", place.rank);
    return room;
}

void dumps_name(const char *output, const char *kind, const struct labels *labels,
                char path[DUMP_NAME_BYTES])
{
    char date[32], origin[128], word[200];
    struct tm parts;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){time(NULL)}, &parts));
    snprintf(word, sizeof word, "%s-%s-%s", kind, date, dumps_origin(labels, origin));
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
