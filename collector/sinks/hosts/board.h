/*
 * A folder in which a job's collectors and `rtl ctl` leave word for each other: the shared one, or
 * a job's own. Each file is JSON and appears by rename, so no lock is needed and any file system
 * will do. Files of other users are not read.
 */
#ifndef RTL_COLLECTOR_SINKS_HOSTS_BOARD_H
#define RTL_COLLECTOR_SINKS_HOSTS_BOARD_H

#include "reports/document.h"

#define BOARD_ROLL_CALL "roll-call.json"
#define BOARD_CAPTURE "capture.json"
#define BOARD_HANG "hang.json"
#define BOARD_MEMBER_PREFIX "host-"

/* Microseconds since 1970, which JSON's numbers can hold. */
int64_t board_date_us(void);

bool board_write(const char *folder, const char *name, const cJSON *document,
                 struct rtl_error *err);
/* NULL if there is none. It gains "written_us", by the file system's clock. The caller deletes it.
 */
cJSON *board_read(const char *folder, const char *name);

struct board_request {
    int64_t id; /* above that of every earlier request */
    int64_t written_us;
};

/* Gives the request its "id", and deletes it whatever the outcome. */
bool board_ask(const char *folder, const char *name, cJSON *request, struct board_request *posted,
               struct rtl_error *err);

/* Appends each collector's file to the array. */
void board_read_members(const char *folder, cJSON *members);

/* A field that is missing or of another type gives `otherwise`, "" or false. */
int64_t board_number(const cJSON *object, const char *key, int64_t otherwise);
const char *board_text(const cJSON *object, const char *key);
bool board_flag(const cJSON *object, const char *key);

#endif
