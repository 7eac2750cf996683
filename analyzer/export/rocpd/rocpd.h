/* The parts of the exporter of rocprofv3's database. After a failure, all calls do nothing. */
#ifndef RTL_EXPORT_ROCPD_ROCPD_H
#define RTL_EXPORT_ROCPD_ROCPD_H

#include "export/ids.h"
#include "export/rocprofv3/terms.h"
#include "export/rpd/inserter.h"

enum rocpd_row {
    ROCPD_EVENT,
    ROCPD_DISPATCH,
    ROCPD_COPY,
    ROCPD_REGION,
    ROCPD_SAMPLE,
    ROCPD_TRACK,
    ROCPD_BULK_ROWS, /* those above are many, and hold only integers */
    ROCPD_CODE_OBJECT = ROCPD_BULK_ROWS,
    ROCPD_STRING,
    ROCPD_MARKER_EVENT,
    ROCPD_ARG,
    ROCPD_ALLOCATION,
    ROCPD_COUNTER,
    ROCPD_COUNTER_VALUE,
    ROCPD_NODE,
    ROCPD_PROCESS,
    ROCPD_THREAD,
    ROCPD_AGENT,
    ROCPD_QUEUE,
    ROCPD_STREAM,
    ROCPD_SYMBOL,
    ROCPD_INSTRUCTION,
    ROCPD_PC_SAMPLE,
    ROCPD_ROWS,
};

struct rocpd_store {
    sqlite3 *db;
    int status, cause; /* of the first failure: what SQLite said, and errno if it is known */
    struct rtl_inserter inserters[ROCPD_BULK_ROWS];
    sqlite3_stmt *inserts[ROCPD_ROWS]; /* for the others */
};

/* store.c. Errors name `path`. */
void rocpd_store_open(struct rocpd_store *store, const char *temporary, const char *shortfall);
/* A row's parameters are its integers and then its texts, which end with NULL. */
void rocpd_store_add(struct rocpd_store *store, enum rocpd_row row, const int64_t *integers,
                     size_t count, const char *const *texts);
void rocpd_store_add_value(struct rocpd_store *store, int64_t event, int64_t counter, double value);
bool rocpd_store_check(const struct rocpd_store *store, const char *path, struct rtl_error *err);
void rocpd_store_commit(struct rocpd_store *store);
void rocpd_store_close(struct rocpd_store *store);

#define ROCPD_TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct rocpd_export {
    struct rtl_trace *trace;
    const char *path;
    struct rocpd_store store;
    struct v3_numbers numbers;
    struct rtl_arena arena;
    int64_t events;

    struct rtl_map strings, streams;
    struct rtl_claims threads, queues;
    struct rtl_strtab tracks, counters;
    RTL_ARRAY(struct v3_life) lives; /* by process */
};

/* The ids of where an event happened. */
struct rocpd_place {
    int64_t pid, thread;
};

/* info.c. Each returns a row's id, and adds the row the first time. */
int64_t rocpd_string(struct rocpd_export *rocpd, rtl_str text);
int64_t rocpd_word(struct rocpd_export *rocpd, const char *word);
struct rocpd_place rocpd_place(struct rocpd_export *rocpd, int64_t pid, uint32_t thread,
                               int64_t start_ns, int64_t end_ns);
int64_t rocpd_queue(struct rocpd_export *rocpd, int64_t pid, int64_t number);
int64_t rocpd_stream(struct rocpd_export *rocpd, int64_t pid, int64_t number);
int64_t rocpd_track(struct rocpd_export *rocpd, struct rocpd_place place, int64_t name);
int64_t rocpd_counter(struct rocpd_export *rocpd, int64_t pid, const struct rtl_counter *counter);
/* Processes, agents and symbols, once the events have shown which there are. */
void rocpd_write_info(struct rocpd_export *rocpd);

/* pc_samples.c, after the kernels */
void rocpd_write_pc_samples(struct rocpd_export *rocpd);

/* agent.c. The caller frees the JSON, which is NULL if there was no memory for it. */
char *rocpd_agent_extdata(const struct v3_agent *agent, const char *architecture,
                          const char *product, const char *pci);

#endif
