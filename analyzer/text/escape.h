/* Keeping a user's bytes text, in JSON and on a terminal. */
#ifndef RTL_TEXT_ESCAPE_H
#define RTL_TEXT_ESCAPE_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdio.h>

/* Ignores ASCII letter case. */
bool rtl_has_suffix(const char *text, const char *suffix);

/* The size of the UTF-8 character at `text`, or 0 if it is malformed. Needs text < end. */
size_t rtl_utf8_size(const char *text, const char *end);
/* How many terminal columns printable text takes, counting one for each character. */
size_t rtl_text_width(const char *text);

/* Escapes as much of *text as fits in `room` bytes, advances it, and returns the end written. */
char *rtl_put_json_text(char *to, size_t room, const char **text, const char *end);

/*
 * `text` itself if it is UTF-8 without control codes, else a copy in `arena` with the offending
 * bytes spelled out, as \n or \x1b. NULL when out of memory.
 */
const char *rtl_printable(struct rtl_arena *arena, const char *text);
/* Writes what rtl_printable gives. */
void rtl_print_text(FILE *file, const char *text);
/* The same, and a line break. */
void rtl_print_line(FILE *file, const char *text);
/* As rtl_printable, but only bytes that are not UTF-8 are spelled out. */
const char *rtl_valid_utf8(struct rtl_arena *arena, const char *text);

#endif
