/* Running a query on the file's pages, for as long as they hold plain integers and short texts. */
#include "base/query.h"

#include "base/array.h"
#include "base/btree.h"

#include <endian.h>

enum { MOST_STORED_COLUMNS = 32, UNWANTED = UINT8_MAX, FIRST_TEXT_TYPE = 13 };

struct source {
    struct rtl_btree tree;
    uint8_t field_of[MOST_STORED_COLUMNS]; /* where each stored column goes in the row */
    size_t columns;                        /* up to the last that is wanted */
    uint8_t rowid_field;
    bool keyed_by_rowid;
    char *texts;
    struct rtl_field key; /* of the row that is now in the fields */
};

struct reading {
    const struct rtl_query *query;
    struct source sources[RTL_QUERY_TABLES];
    struct rtl_field row[RTL_QUERY_COLUMNS];
    bool is_text[RTL_QUERY_COLUMNS];
};

static sqlite3_stmt *ask(const struct reading *reading, const char *format, size_t table)
{
    return rtl_database_prepare(reading->query->database,
                                sqlite3_mprintf(format, reading->query->tables[table].name));
}

/* 0 for a view or a virtual table. */
static uint32_t root_of(const struct reading *reading, size_t table)
{
    sqlite3_stmt *row = ask(reading,
                            "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND "
                            "name = %Q COLLATE NOCASE",
                            table);
    const int64_t root = row && sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_finalize(row);
    return root > 0 && root <= UINT32_MAX ? (uint32_t)root : 0;
}

/* A primary key is the rowid unless SQLite had to make an index for it. */
static bool find_whether_key_is_rowid(const struct reading *reading, size_t table, bool *is_rowid)
{
    enum { ORIGIN = 3 };
    sqlite3_stmt *index = ask(reading, "PRAGMA index_list(%Q)", table);
    int status = SQLITE_ERROR;
    *is_rowid = true;
    while (index && (status = sqlite3_step(index)) == SQLITE_ROW)
        *is_rowid &= !rtl_span_is(rtl_row_text(index, ORIGIN), "pk");
    sqlite3_finalize(index);
    return status == SQLITE_DONE;
}

/* Such a column stores a whole number as an integer, and gives it back as a real. */
static bool is_real(const char *type)
{
    return !type || strcasestr(type, "REAL") || strcasestr(type, "FLOA") ||
           strcasestr(type, "DOUB");
}

static bool place_column(struct reading *reading, size_t table, size_t stored, sqlite3_stmt *column,
                         bool key_is_rowid)
{
    enum { NAME = 1, TYPE, PRIMARY = 5, GENERATED };
    const struct rtl_query *query = reading->query;
    struct source *source = &reading->sources[table];
    const char *name = rtl_row_text(column, NAME).data;
    const bool is_rowid = key_is_rowid && sqlite3_column_int(column, PRIMARY);
    if (!name || sqlite3_column_int(column, GENERATED))
        return false;
    source->keyed_by_rowid |= is_rowid && rtl_span_is_any_case(query->tables[table].key, name);
    for (size_t field = 0; field < query->column_count; field++) {
        if (query->columns[field].table != (int)table ||
            !rtl_span_is_any_case(query->columns[field].name, name))
            continue;
        if (stored >= MOST_STORED_COLUMNS || is_real(rtl_row_text(column, TYPE).data))
            return false;
        uint8_t *place = is_rowid ? &source->rowid_field : &source->field_of[stored];
        if (*place != UNWANTED || (is_rowid && reading->is_text[field]))
            return false;
        *place = (uint8_t)field;
        source->columns = is_rowid ? source->columns : stored + 1;
    }
    return true;
}

static bool open_source(struct reading *reading, const struct rtl_pages *pages, size_t table)
{
    struct source *source = &reading->sources[table];
    const uint32_t root = root_of(reading, table);
    bool key_is_rowid;
    if (!root || !find_whether_key_is_rowid(reading, table, &key_is_rowid))
        return false;
    memset(source->field_of, UNWANTED, sizeof source->field_of);
    source->rowid_field = UNWANTED;
    sqlite3_stmt *column = ask(reading, "PRAGMA table_xinfo(%Q)", table);
    int status = SQLITE_ERROR;
    for (size_t stored = 0; column && (status = sqlite3_step(column)) == SQLITE_ROW; stored++)
        if (!place_column(reading, table, stored, column, key_is_rowid))
            break;
    sqlite3_finalize(column);
    return status == SQLITE_DONE && (table == RTL_MAIN_TABLE || source->keyed_by_rowid) &&
           (source->texts = malloc(pages->size + MOST_STORED_COLUMNS)) &&
           rtl_btree_open(&source->tree, pages, root);
}

static bool may_have_log(const struct reading *reading)
{
    sqlite3_stmt *mode =
        rtl_database_prepare(reading->query->database, sqlite3_mprintf("PRAGMA journal_mode"));
    const bool may = !mode || sqlite3_step(mode) != SQLITE_ROW || !rtl_row_text(mode, 0).size ||
                     rtl_span_is(rtl_row_text(mode, 0), "wal");
    sqlite3_finalize(mode);
    return may;
}

static struct rtl_field null_field(bool is_text)
{
    return is_text ? (struct rtl_field){.text = ""} : (struct rtl_field){.integer = 0};
}

/* Of each type below the texts and blobs. */
static const uint8_t value_sizes[] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};

/* Types 1 to 6 are big-endian integers, and 8 and 9 stand for 0 and 1. */
static inline bool take_integer(struct rtl_field *field, uint64_t type, const uint8_t *value)
{
    enum { LAST_STORED = 6, ZERO = 8, ONE = 9 };
    uint64_t bytes;
    memcpy(&bytes, value, sizeof bytes);
    field->is_integer = type != 0;
    if (type - 1 < LAST_STORED) {
        field->integer = (int64_t)be64toh(bytes) >> (64 - 8 * value_sizes[type]);
        return true;
    }
    field->integer = type == ONE;
    return type == ZERO || type == ONE || type == 0;
}

/* A record is the size of its header, the type of each column, and then their values. */
static bool take_record(struct reading *reading, const struct source *source)
{
    const uint8_t *const record = source->tree.record, *const end = source->tree.record_end;
    uint64_t header_size;
    const uint8_t *types = rtl_btree_varint(record, &header_size);
    if (header_size > (uint64_t)(end - record))
        return false;
    const uint8_t *const types_end = record + header_size, *value = types_end;
    char *text = source->texts;
    for (size_t column = 0, columns = source->columns; column < columns; column++) {
        /* A row from before ALTER TABLE added a column ends early. */
        if (types >= types_end)
            return false;
        uint64_t type = *types++;
        if (type >= 0x80)
            types = rtl_btree_varint(types - 1, &type);
        const uint64_t size =
            type < sizeof value_sizes ? value_sizes[type] : (type - sizeof value_sizes) / 2;
        const uint8_t field = source->field_of[column];
        if (size > (uint64_t)(end - value))
            return false;
        if (field != UNWANTED && !reading->is_text[field]) {
            if (!take_integer(&reading->row[field], type, value))
                return false;
        } else if (field != UNWANTED) {
            if (type && (type < FIRST_TEXT_TYPE || type % 2 == 0))
                return false;
            reading->row[field].text = memcpy(text, value, size);
            text += size;
            *text++ = '\0';
        }
        value += size;
    }
    if (source->rowid_field != UNWANTED)
        reading->row[source->rowid_field] = (struct rtl_field){{source->tree.rowid}, true};
    return true;
}

static void clear_fields(struct reading *reading, const struct source *source)
{
    for (size_t column = 0; column < source->columns; column++) {
        const uint8_t field = source->field_of[column];
        if (field != UNWANTED)
            reading->row[field] = null_field(reading->is_text[field]);
    }
    if (source->rowid_field != UNWANTED)
        reading->row[source->rowid_field] = null_field(false);
}

static bool join(struct reading *reading, size_t table)
{
    struct source *source = &reading->sources[table];
    const struct rtl_field key = reading->row[reading->query->tables[table].reference];
    if (key.is_integer == source->key.is_integer && key.integer == source->key.integer)
        return true;
    source->key = key;
    const enum rtl_btree_status status =
        key.is_integer ? rtl_btree_seek(&source->tree, key.integer) : RTL_BTREE_NO_ROW;
    if (status == RTL_BTREE_NO_ROW)
        clear_fields(reading, source);
    return status == RTL_BTREE_ROW ? take_record(reading, source) : status == RTL_BTREE_NO_ROW;
}

static bool read_rows(struct reading *reading, struct rtl_query_run *run)
{
    struct source *main = &reading->sources[RTL_MAIN_TABLE];
    enum rtl_btree_status status;
    while ((status = rtl_btree_step(&main->tree)) == RTL_BTREE_ROW) {
        bool plain = take_record(reading, main);
        for (size_t table = 1; plain && table < reading->query->table_count; table++)
            plain = join(reading, table);
        if (!plain || !rtl_query_visit(run, reading->row))
            return false;
    }
    return status == RTL_BTREE_NO_ROW;
}

bool rtl_query_read_pages(struct rtl_query_run *run)
{
    const struct rtl_query *query = run->query;
    struct reading reading = {.query = query};
    struct rtl_pages pages;
    for (size_t field = 0; field < query->column_count; field++) {
        reading.is_text[field] = query->columns[field].is_text;
        reading.row[field] = null_field(reading.is_text[field]);
    }
    bool ok = !may_have_log(&reading) && rtl_pages_find(query->database->handle, &pages);
    for (size_t table = 0; ok && table < query->table_count; table++)
        ok = open_source(&reading, &pages, table);
    ok = ok && read_rows(&reading, run);
    for (size_t table = 0; table < query->table_count; table++) {
        rtl_btree_close(&reading.sources[table].tree);
        free(reading.sources[table].texts);
    }
    return ok;
}
