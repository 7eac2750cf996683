/* targets: each parser of ours behind one entry point. RTL_FUZZ_TARGET chooses it. */
#ifndef RTL_TESTS_FUZZ_TARGETS_H
#define RTL_TESTS_FUZZ_TARGETS_H

#include "base/span.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A file in a folder of this process's own, with these bytes unless `bytes.data` is NULL. */
const char *fuzz_file(const char *name, struct rtl_span bytes);

/* The path of a sound database that seeds.py has left in RTL_FUZZ_DATABASES, or NULL. */
const char *fuzz_database(struct rtl_span name);

/* `choice` picks a report and a format, so that one input is quick. */
void fuzz_trace_file(const char *path, size_t choice);

void fuzz_trace(struct rtl_span bytes);
void fuzz_pages(struct rtl_span bytes);
void fuzz_rows(struct rtl_span bytes);
void fuzz_questions(struct rtl_span bytes);
void fuzz_members(struct rtl_span bytes);
void fuzz_chiplets(struct rtl_span bytes);
void fuzz_triggers(struct rtl_span bytes);
void fuzz_cells(struct rtl_span bytes);
void fuzz_spool(struct rtl_span bytes);
void fuzz_listing(struct rtl_span bytes);
void fuzz_jobs(struct rtl_span bytes);
void fuzz_counters(struct rtl_span bytes);
void fuzz_expression(struct rtl_span bytes);

#endif
