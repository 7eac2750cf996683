/*
 * Lists of descriptors, such as readers or sheets, in which each is named once.
 *
 *     RTL_LIST(struct rtl_reader, readers, rtl_rpd_reader, rtl_chrome_reader);
 *
 * declares both readers, which other files define, and defines `readers`: their addresses, and
 * NULL.
 */
#ifndef RTL_BASE_LIST_H
#define RTL_BASE_LIST_H

#include <stddef.h>

#define RTL_LIST(type, name, ...)  \
    extern const type __VA_ARGS__; \
    const type *const name[] = {RTL_RESCAN(RTL_ADDRESSES(__VA_ARGS__)) NULL}

/* A macro cannot call itself, so each rescan of its output takes one more item: 64 or more. */
#define RTL_ADDRESSES(first, ...) \
    &first, __VA_OPT__(RTL_ADDRESSES_LATER RTL_NO_ARGUMENTS(__VA_ARGS__))
#define RTL_ADDRESSES_LATER() RTL_ADDRESSES
#define RTL_NO_ARGUMENTS ()
#define RTL_RESCAN(...) RTL_RESCAN_16(RTL_RESCAN_16(RTL_RESCAN_16(RTL_RESCAN_16(__VA_ARGS__))))
#define RTL_RESCAN_16(...) RTL_RESCAN_4(RTL_RESCAN_4(RTL_RESCAN_4(RTL_RESCAN_4(__VA_ARGS__))))
#define RTL_RESCAN_4(...) RTL_RESCAN_1(RTL_RESCAN_1(RTL_RESCAN_1(RTL_RESCAN_1(__VA_ARGS__))))
#define RTL_RESCAN_1(...) __VA_ARGS__

#endif
