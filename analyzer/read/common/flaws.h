/* Those that several formats can have. */
#ifndef RTL_READ_COMMON_FLAWS_H
#define RTL_READ_COMMON_FLAWS_H

#include "model/trace.h"

extern const struct rtl_flaw rtl_flaw_nameless_kernel, rtl_flaw_malformed_record,
    rtl_flaw_missing_time, rtl_flaw_unclosed_slice, rtl_flaw_unsupported_event;

#endif
