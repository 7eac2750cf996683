/* Those that several formats can have. */
#include "read/common/flaws.h"

const struct rtl_flaw rtl_flaw_nameless_kernel = {"nameless_kernel",
                                                  "kernels whose name is not in the file", false};
const struct rtl_flaw rtl_flaw_malformed_record = {"malformed_record", "records that are damaged",
                                                   true};
const struct rtl_flaw rtl_flaw_missing_time = {"missing_time", "events without a time", true};
const struct rtl_flaw rtl_flaw_unsupported_event = {
    "unsupported_event", "records of kinds that rtl does not read, such as CPU samples", true};
const struct rtl_flaw rtl_flaw_unclosed_slice = {
    "unclosed_slice", "slices that never end, and now end with the trace", false};
