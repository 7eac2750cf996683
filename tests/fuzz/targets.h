/* targets: each parser of ours behind one entry point. RTL_FUZZ_TARGET chooses it. */
#ifndef RTL_TESTS_FUZZ_TARGETS_H
#define RTL_TESTS_FUZZ_TARGETS_H

#include "base/span.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A file in a folder of this process's own, with these bytes unless `bytes.data` is NULL. */
const char *fuzz_file(const char *name, struct rtl_span bytes);

void fuzz_trace(struct rtl_span bytes);
void fuzz_pages(struct rtl_span bytes);
void fuzz_cells(struct rtl_span bytes);
void fuzz_spool(struct rtl_span bytes);
void fuzz_listing(struct rtl_span bytes);
void fuzz_jobs(struct rtl_span bytes);
void fuzz_counters(struct rtl_span bytes);
void fuzz_expression(struct rtl_span bytes);

#endif
