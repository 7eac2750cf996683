/* One collector's part in `rtl ctl capture`: some steps or a while of its ranks, as a database. */
#ifndef RTL_COLLECTOR_SINKS_HOSTS_CAPTURE_H
#define RTL_COLLECTOR_SINKS_HOSTS_CAPTURE_H

#include "collector/sinks/hosts/board.h"
#include "collector/sinks/meter/metrics.h"
#include "collector/sinks/recorder/dumps.h"
#include "collector/sinks/recorder/window.h"

struct collector;

enum { CAPTURE_NAME_BYTES = 200 };

/* Of this collector's database in any capture. */
const char *capture_file_name(const struct metrics *metrics, char name[CAPTURE_NAME_BYTES]);

/* A zeroed one has had no request. */
struct capture {
    int64_t id;
    enum { CAPTURE_IS_OVER, CAPTURE_WAITS, CAPTURE_IS_CUT } state;
    struct rtl_interval time; /* unless it goes by steps */
    bool has_switched_on;
    char path[DUMP_NAME_BYTES], snapshot[DUMP_NAME_BYTES];
    RTL_ARRAY(struct window) windows;
    struct helper helper;
    struct rtl_error failure; /* once it is over; or empty */
};

/* It takes the place of one that still waits. The request's folder may be relative to `board`. */
void capture_begin(struct capture *capture, struct collector *collector, const cJSON *request,
                   const char *board);
/* At the job's end, it writes what there is. */
void capture_work(struct capture *capture, struct collector *collector, bool is_ending);
void capture_free(struct capture *capture);

#endif
