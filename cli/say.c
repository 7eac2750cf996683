/* Messages for the user. */
#include "command.h"

#include "text/escape.h"

#include <stdarg.h>
#include <sys/ioctl.h>

enum { FILE_WIDTH = 160 };

bool cli_is_quiet;

void cli_say(const char *format, ...)
{
    if (cli_is_quiet)
        return;
    char line[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    struct rtl_arena arena = {0};
    const char *printable = rtl_printable(&arena, line);
    fprintf(stderr, "rtl: %s\n", printable ? printable : "out of memory");
    rtl_arena_free(&arena);
}

static void say_lines(const struct rtl_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        cli_say("%s", lines->items[i]);
}

void cli_say_warnings(struct rtl_book *book)
{
    say_lines(&book->warnings);
    book->warnings.count = 0;
}

void cli_say_remarks(const struct rtl_book *book)
{
    fflush(stdout); /* they follow the result */
    say_lines(&book->remarks);
    say_lines(&book->asides);
}

size_t cli_width_of(FILE *file)
{
    struct winsize size;
    if (ioctl(fileno(file), TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 ? (size_t)width : FILE_WIDTH;
}
