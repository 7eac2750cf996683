/* Finds the end of a JSON object or array without reading it. For json.c. */
#ifndef RTL_SYNTAX_JSON_SKIP_H
#define RTL_SYNTAX_JSON_SKIP_H

#include <stdbool.h>

/* Zeroed before the opening bracket. */
struct rtl_json_nesting {
    int depth;
    bool in_string, escaped;
};

/* Advances `*pos` up to `end`. True once the value is closed, or nested too deep. */
bool rtl_json_walk(struct rtl_json_nesting *nesting, const char **pos, const char *end);

#endif
