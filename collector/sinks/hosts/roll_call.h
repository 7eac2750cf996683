/* Asks each collector on a board what its ranks are doing, and tells those that are dead. */
#ifndef RTL_COLLECTOR_SINKS_HOSTS_ROLL_CALL_H
#define RTL_COLLECTOR_SINKS_HOSTS_ROLL_CALL_H

#include "collector/sinks/hosts/board.h"

#define ROLL_CALL_PATIENCE_NS INT64_C(10000000000)
#define ROLL_CALL_HEARTBEAT_NS INT64_C(10000000000) /* a collector writes its file this often */

enum roll_call_purpose { ROLL_CALL_FOR_STEPS, ROLL_CALL_FOR_STATUS, ROLL_CALL_FOR_HANG };

struct roll_call {
    const char *folder;
    struct board_request request;
    int64_t began_ns;
};

bool roll_call_begin(struct roll_call *call, const char *folder, enum roll_call_purpose purpose,
                     struct rtl_error *err);

/*
 * NULL while answers are awaited. Then the members, for the caller to delete: less those of earlier
 * runs, and with "silent_us" for each that has neither answered nor ended.
 */
cJSON *roll_call_collect(const struct roll_call *call);

static inline bool roll_call_is_silent(const cJSON *member)
{
    return cJSON_HasObjectItem(member, "silent_us");
}

#endif
