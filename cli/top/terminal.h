/* The full-screen form of `rtl top`. */
#ifndef RTL_CLI_TOP_TERMINAL_H
#define RTL_CLI_TOP_TERMINAL_H

#include "top/screen.h"

struct terminal {
    struct screen_style style;
    bool is_paused;
    void *screen;
    char *frames[SCREEN_ORDERS]; /* the last one in each order, which stay while it is paused */
};

/* Takes over the screen until it is closed. It fails if TERM names no known terminal. */
bool terminal_open(struct terminal *terminal, struct rtl_error *err);
void terminal_close(struct terminal *terminal);

/* Shows a new frame, unless it is paused. */
void terminal_show(struct terminal *terminal, const struct activity *activity);

/* Waits up to so long for a key, and acts on it. False if the user wants to leave. */
bool terminal_wait(struct terminal *terminal, int ms);

#endif
