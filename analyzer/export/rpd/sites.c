/* Writes a trace's call sites to the tables of sites.sql. */
#include "export/rpd/sites.h"

#include "export/values.h"

extern const char rtl_rpd_sites_schema[];

struct adding {
    struct rtl_rpd_writer *writer;
    struct rtl_trace *trace;
    struct rtl_arena repairs;
};

static const char *text_of(struct adding *adding, rtl_str text)
{
    return rtl_export_text(adding->trace, &adding->repairs, rtl_trace_text(adding->trace, text));
}

static size_t first_missing(struct adding *adding, const char *sql)
{
    return (size_t)rtl_rpd_number(adding->writer, sql, "") + 1;
}

static void add_locations(struct adding *adding)
{
    for (size_t i = first_missing(adding, "SELECT max(id) FROM rtl_location");
         i < adding->trace->locations.count; i++) {
        const struct rtl_location *each = &adding->trace->locations.items[i];
        const char *name = text_of(adding, each->name);
        rtl_rpd_run(adding->writer,
                    "INSERT INTO rtl_location VALUES (?, ?, ?, nullif(?, ''), nullif(?, 0), "
                    "nullif(?, ''), nullif(?, ''))",
                    "llttltt", (int64_t)i, rtl_rpd_text(adding->writer, name, strlen(name)),
                    text_of(adding, each->function), text_of(adding, each->file),
                    (int64_t)each->line, text_of(adding, each->module),
                    rtl_language_names[each->language]);
    }
}

static void add_library_calls(struct adding *adding)
{
    for (size_t i = first_missing(adding, "SELECT max(id) FROM rtl_library_call");
         i < adding->trace->library_calls.count; i++) {
        const struct rtl_library_call *call = &adding->trace->library_calls.items[i];
        rtl_rpd_run(adding->writer, "INSERT INTO rtl_library_call VALUES (?, ?, ?, ?, ?, ?, ?)",
                    "ltttttt", (int64_t)i, text_of(adding, call->function),
                    text_of(adding, call->dims), text_of(adding, call->types),
                    text_of(adding, call->strides), text_of(adding, call->values),
                    text_of(adding, call->command));
    }
}

bool rtl_rpd_has_sites(struct rtl_rpd_writer *writer)
{
    return rtl_rpd_number(writer, "SELECT 1 FROM sqlite_master WHERE name = 'rtl_site'", "");
}

void rtl_rpd_add_sites(struct rtl_rpd_writer *writer, struct rtl_trace *trace)
{
    struct adding adding = {writer, trace, {0}};
    if (trace->sites.count == 1 && trace->locations.count == 1)
        return;
    if (!rtl_rpd_has_sites(writer))
        rtl_rpd_run_script(writer, rtl_rpd_sites_schema);
    add_locations(&adding);
    for (size_t i = first_missing(&adding, "SELECT max(id) FROM rtl_frame");
         i < trace->frames.count; i++)
        rtl_rpd_run(writer, "INSERT INTO rtl_frame VALUES (?, ?, ?)", "lll", (int64_t)i,
                    (int64_t)trace->frames.items[i].location,
                    (int64_t)trace->frames.items[i].caller);
    add_library_calls(&adding);
    for (size_t i = first_missing(&adding, "SELECT max(id) FROM rtl_site"); i < trace->sites.count;
         i++) {
        const struct rtl_site *site = &trace->sites.items[i];
        rtl_rpd_run(writer, "INSERT INTO rtl_site VALUES (?, ?, ?, ?)", "llll", (int64_t)i,
                    (int64_t)site->frame, (int64_t)site->library_call, (int64_t)site->continues);
    }
    rtl_arena_free(&adding.repairs);
}
