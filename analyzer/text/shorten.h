/* Kernel names cut to fit a column, without making two look alike. */
#ifndef RTL_TEXT_SHORTEN_H
#define RTL_TEXT_SHORTEN_H

#include "base/arena.h"

enum { RTL_NARROWEST_NAME = 24 };

/*
 * Replaces each of `names` (UTF-8) that is longer than `width` with a short form in `arena`.
 * Equal names stay equal and different ones stay different. False when out of memory.
 */
bool rtl_shorten_names(struct rtl_arena *arena, const char **names, size_t count, size_t width);

#endif
