/* One frame of `rtl top`, as text or JSON. */
#ifndef RTL_CLI_TOP_SCREEN_H
#define RTL_CLI_TOP_SCREEN_H

#include "collector/sinks/live/activity.h"

#include <cjson/cJSON.h>

enum screen_order {
    SCREEN_BY_TIME,
    SCREEN_BY_CALLS,
    SCREEN_BY_MEAN,
    SCREEN_BY_NAME,
    SCREEN_ORDERS
};
extern const char *const screen_orders[SCREEN_ORDERS + 1];

struct screen_style {
    enum screen_order order;
    size_t rows, width;
    bool has_blocks; /* the terminal can show Unicode's */
};

/* False when out of memory. A table's heading follows an empty line. */
bool screen_print(FILE *file, const struct activity *activity, const struct screen_style *style);

/* The frame as JSON, which the caller deletes. */
cJSON *screen_describe(const struct activity *activity, const struct screen_style *style);

#endif
