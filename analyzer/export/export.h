/* A trace into another format. Each exporter has a row in the table of export/export.c. */
#ifndef RTL_EXPORT_EXPORT_H
#define RTL_EXPORT_EXPORT_H

#include "model/trace.h"
#include "targets/kinds.h"

/* The caller frees the paths and the list. */
struct rtl_paths {
    char **items;
    size_t count, capacity;
};

enum rtl_fill_policy { RTL_FILL_DISCARD, RTL_FILL_RING };

struct rtl_timeline_options {
    bool by_queue;   /* tracks are queues, even where streams are known */
    int64_t most_kb; /* of the file, if above 0; rtl_export sees to it */
    int fill_policy; /* enum rtl_fill_policy, or -1 */
};

/* The first has a file of kernels even if there are none. */
enum rtl_csv_files { RTL_CSV_ALL, RTL_CSV_ALL_WITH_ROWS, RTL_CSV_EVENTS, RTL_CSV_STATISTICS };

enum rtl_agent_index { RTL_AGENT_ABSOLUTE, RTL_AGENT_RELATIVE, RTL_AGENT_TYPE_RELATIVE };

/* How rocprofv3's CSV files name an agent. */
struct rtl_agent_naming {
    enum rtl_agent_index index;
    const int64_t *hidden_gpus; /* those that a container keeps from the job, by their ids */
    size_t hidden_count;
};

struct rtl_export_options {
    const char *path;
    bool no_launches;        /* leave out arrows, and the launches that no call stands for */
    struct rtl_paths *files; /* if set, a format that has several files lists them here */
    struct rtl_timeline_options timeline;
    enum rtl_csv_files csv_files;
    struct rtl_agent_naming agents;
    /* Set by rtl_export. */
    const struct rtl_cut *cut;
    const char *shortfall; /* why the file lacks a part of the run, or NULL */
};

struct rtl_exporter {
    const char *name;          /* for -f */
    const char *description;   /* for --help */
    const char *extensions[4]; /* that select it; the first is the default output's */
    bool has_no_arrows;        /* so that `no_launches` means nothing to it: it is not Perfetto's */
    bool has_tracks, is_binary;
    struct rtl_file_kind kind; /* tells the files that it may replace */
    /* Writes whole or not at all (io/output.h, io/draft.h), and never over trace->path. */
    bool (*write)(struct rtl_trace *trace, const struct rtl_export_options *options,
                  struct rtl_error *err);
};

/* Calls `write`. A timeline over its limit loses whole events, which the trace counts. */
bool rtl_export(const struct rtl_exporter *exporter, struct rtl_trace *trace,
                const struct rtl_export_options *options, struct rtl_error *err);

/* For exporters. False when out of memory. */
bool rtl_export_list_file(const struct rtl_export_options *options, const char *path);

/* Every file that the format csv may write for `path`. False when out of memory. */
bool rtl_csv_export_files(const char *path, struct rtl_paths *files);

/* The default first; ends with NULL. */
extern const struct rtl_exporter *const rtl_exporters[];

/* What `rtl trace` writes. */
extern const struct rtl_exporter rtl_exporter_rpd;

/* NULL if there is none. The longest matching extension wins, and a last ".gz" is ignored. */
const struct rtl_exporter *rtl_exporter_named(const char *name);
const struct rtl_exporter *rtl_exporter_for_path(const char *path);
/* By --format, or else by the output's name, or else the default. Either may be NULL. */
const struct rtl_exporter *rtl_choose_exporter(const char *format, const char *output,
                                               struct rtl_error *err);

#endif
