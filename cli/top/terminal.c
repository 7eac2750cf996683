/* The full-screen form of `rtl top`. */
#include "top/terminal.h"

#include "text/escape.h"

#include <curses.h>
#include <poll.h>
#include <unistd.h>

enum { MOST_ROWS = 200, CONTROL_C = 3 };

bool terminal_open(struct terminal *terminal, struct rtl_error *err)
{
    if (!(terminal->screen = newterm(NULL, stdout, stdin)))
        return rtl_fail(err, "TERM names no terminal that is known here; set it, or use --once");
    raw();
    noecho();
    keypad(stdscr, TRUE);
    curs_set(0);
    terminal->style.rows = MOST_ROWS;
    return true;
}

void terminal_close(struct terminal *terminal)
{
    endwin();
    delscreen(terminal->screen);
    for (int order = 0; order < SCREEN_ORDERS; order++)
        free(terminal->frames[order]);
}

static void draw_line(int row, const char *text, const char *end, bool stands_out)
{
    const char *cut = text;
    for (int column = 0; column < COLS && cut < end; column++)
        cut += RTL_MAX(rtl_utf8_size(cut, end), (size_t)1);
    mvaddnstr(row, 0, text, (int)(cut - text));
    if (stands_out)
        mvchgat(row, 0, -1, A_REVERSE, 0, NULL);
}

static void draw(const struct terminal *terminal)
{
    const char *line = terminal->frames[terminal->style.order];
    char keys[128];
    bool is_heading = false;
    erase();
    for (int row = 0; line && *line && row < LINES - 1; row++) {
        const char *end = strchrnul(line, '\n');
        draw_line(row, line, end, is_heading);
        is_heading = end == line;
        line = end + (*end != '\0');
    }
    const int size =
        snprintf(keys, sizeof keys, "q quit  p %s  s sort (by %s)%s",
                 terminal->is_paused ? "go on" : "pause", screen_orders[terminal->style.order],
                 terminal->is_paused ? "  PAUSED" : "");
    draw_line(LINES - 1, keys, keys + size, true);
    refresh();
}

void terminal_show(struct terminal *terminal, const struct activity *activity)
{
    struct screen_style style = terminal->style;
    style.width = (size_t)COLS;
    for (style.order = 0; !terminal->is_paused && style.order < SCREEN_ORDERS; style.order++) {
        char **text = &terminal->frames[style.order];
        size_t size;
        free(*text);
        *text = NULL;
        FILE *file = open_memstream(text, &size);
        if (file) {
            screen_print(file, activity, &style);
            fclose(file);
        }
    }
    draw(terminal);
}

bool terminal_wait(struct terminal *terminal, int ms)
{
    struct pollfd input = {.fd = STDIN_FILENO};
    timeout(ms);
    const int key = getch();
    if (key == 's')
        terminal->style.order = (terminal->style.order + 1) % SCREEN_ORDERS;
    if (key == 'p' || key == ' ')
        terminal->is_paused = !terminal->is_paused;
    if (key != ERR)
        draw(terminal);
    return key != 'q' && key != CONTROL_C && !(poll(&input, 1, 0) > 0 && input.revents & POLLHUP);
}
