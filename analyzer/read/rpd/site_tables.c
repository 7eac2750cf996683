/* Reads the tables of export/rpd/sites.sql into a trace. */
#include "read/rpd/site_tables.h"

#include "model/locations.h"
#include "sqlite/database.h"

const char *const rpd_site_queries[RPD_SITE_TABLES] = {
    "SELECT l.id, string, function, file, module, line, language FROM rtl_location l "
    "LEFT JOIN rocpd_string s ON s.id = name_id ORDER BY l.id",
    "SELECT id, location_id, caller_id FROM rtl_frame ORDER BY id",
    "SELECT id, function, dims, types, strides, arguments, command FROM rtl_library_call ORDER BY "
    "id",
    "SELECT id, frame_id, library_call_id, continues FROM rtl_site ORDER BY id",
};

static rtl_str text_at(struct rpd_site_reader *reader, sqlite3_stmt *row, int column)
{
    return rtl_trace_string(reader->trace, rtl_row_text(row, column).data);
}

static uint32_t index_at(struct rpd_site_reader *reader, sqlite3_stmt *row, int column,
                         enum rpd_site_table table)
{
    return (uint32_t)rtl_map_get(&reader->indexes[table],
                                 (uint64_t)sqlite3_column_int64(row, column));
}

static uint32_t add_location(struct rpd_site_reader *reader, sqlite3_stmt *row)
{
    uint16_t language = RTL_LANGUAGES - 1;
    while (language && !rtl_span_is(rtl_row_text(row, 6), rtl_language_names[language]))
        language--;
    return rtl_add_location(reader->trace,
                            (struct rtl_location){text_at(reader, row, 1), text_at(reader, row, 2),
                                                  text_at(reader, row, 3), text_at(reader, row, 4),
                                                  .line = (uint32_t)sqlite3_column_int64(row, 5),
                                                  language});
}

static uint32_t add_row(struct rpd_site_reader *reader, sqlite3_stmt *row)
{
    switch (reader->table) {
    case RPD_LOCATIONS:
        return add_location(reader, row);
    case RPD_FRAMES:
        return rtl_trace_frame(reader->trace, index_at(reader, row, 1, RPD_LOCATIONS),
                               index_at(reader, row, 2, RPD_FRAMES));
    case RPD_LIBRARY_CALLS:
        return rtl_trace_library_call(
            reader->trace,
            &(struct rtl_library_call){text_at(reader, row, 1), text_at(reader, row, 2),
                                       text_at(reader, row, 3), text_at(reader, row, 4),
                                       text_at(reader, row, 5), text_at(reader, row, 6)});
    default:
        return rtl_trace_site(reader->trace,
                              &(struct rtl_site){index_at(reader, row, 1, RPD_FRAMES),
                                                 index_at(reader, row, 2, RPD_LIBRARY_CALLS),
                                                 sqlite3_column_int(row, 3) != 0});
    }
}

void rpd_take_site_row(void *context, sqlite3_stmt *row)
{
    struct rpd_site_reader *reader = context;
    const uint32_t index = add_row(reader, row);
    const int64_t id = sqlite3_column_int64(row, 0);
    reader->trace->out_of_memory |=
        id && !rtl_map_put(&reader->indexes[reader->table], (uint64_t)id, index);
}

void rpd_site_reader_free(struct rpd_site_reader *reader)
{
    for (size_t i = 0; i < RPD_SITE_TABLES; i++)
        rtl_map_free(&reader->indexes[i]);
}
