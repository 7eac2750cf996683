/* The dumps that nobody asked for at that moment: their names, and the user's --on-dump. */
#ifndef RTL_COLLECTOR_SINKS_RECORDER_DUMPS_H
#define RTL_COLLECTOR_SINKS_RECORDER_DUMPS_H

#include "collector/job/claim.h"
#include "collector/log.h"
#include "collector/sinks/meter/metrics.h"
#include "collector/sinks/recorder/helper.h"

enum { DUMP_NAME_BYTES = CLAIM_NAME_BYTES + 256, DUMP_ORIGIN_BYTES = 128, DUMPS_MOST_COMMANDS = 8 };

/* The texts are borrowed. */
struct dumps {
    const char *command; /* or NULL */
    struct helper commands[DUMPS_MOST_COMMANDS];
    uint64_t count;
};

/* The host's name, fit for a file's. */
const char *dumps_host(const struct labels *labels, char room[DUMP_ORIGIN_BYTES]);
/* Tells one collector's files from all others': the host, the rank if it has but one, and the run.
 */
const char *dumps_origin(const struct metrics *metrics, char room[DUMP_ORIGIN_BYTES]);

/* A free name beside `output`, such as trace.step-20261231-061045-node3-18d27d15.db. */
void dumps_name(const char *output, const char *kind, const struct metrics *metrics,
                char path[DUMP_NAME_BYTES]);

/* Of a dump that is in its place. */
void dumps_announce(struct dumps *dumps, const char *path, collector_logger *say);

/* Tells of commands that have failed. Returns whether any runs on. */
bool dumps_check_commands(struct dumps *dumps, collector_logger *say);

#endif
