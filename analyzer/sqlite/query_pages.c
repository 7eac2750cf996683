/* Running a query on the file's pages, for as long as they hold plain integers and short texts. */
#include "sqlite/query.h"

#include "base/array.h"
#include "base/parallel.h"
#include "sqlite/btree.h"
#include "sqlite/record.h"

enum { UNWANTED = UINT8_MAX };

struct source {
    struct rtl_btree tree;
    struct rtl_record_choice choices[RTL_RECORD_COLUMNS];
    size_t choice_count;
    struct rtl_record_decoder *decoder;
    uint8_t rowid_field;
    struct rtl_field key; /* of the row that is now in the fields */
    bool keyed_by_rowid, has_row;
    struct rtl_record_decoder *key_decoder; /* of any other key */
    struct rtl_field key_ahead;
};

struct reading {
    const struct rtl_query *query;
    struct source sources[RTL_QUERY_TABLES];
    struct rtl_record_decoder *filter_decoder;
    struct rtl_field row[RTL_QUERY_COLUMNS];
};

static sqlite3_stmt *ask(const struct reading *reading, const char *format, size_t table)
{
    return rtl_database_prepare(reading->query->database,
                                sqlite3_mprintf(format, reading->query->tables[table].name));
}

/* 0 for a view or a virtual table. */
static uint32_t root_of(const struct reading *reading, size_t table)
{
    int64_t root = 0;
    rtl_database_find_number(
        reading->query->database,
        sqlite3_mprintf(
            "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = %Q COLLATE NOCASE",
            reading->query->tables[table].name),
        &root);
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

static bool has_integers(const char *type)
{
    return type && strcasestr(type, "INT");
}

/* For a column that is looked at before the rest of its row. NULL unless it holds integers. */
static struct rtl_record_decoder *decoder_of_one(size_t stored, const char *type)
{
    return stored < RTL_RECORD_COLUMNS && has_integers(type)
               ? rtl_record_decoder_create(&(struct rtl_record_choice){.stored = (uint8_t)stored},
                                           1, 0)
               : NULL;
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
    if (rtl_span_is_any_case(query->tables[table].key, name)) {
        source->keyed_by_rowid = is_rowid;
        if (!is_rowid && !source->key_decoder)
            source->key_decoder = decoder_of_one(stored, rtl_row_text(column, TYPE).data);
    }
    for (size_t field = 0, uses = 0; field < query->column_count; field++) {
        const struct rtl_query_column *wanted = &query->columns[field];
        if (wanted->table != (int)table || !rtl_span_is_any_case(wanted->name, name))
            continue;
        if (uses++ || stored >= RTL_RECORD_COLUMNS || is_real(rtl_row_text(column, TYPE).data) ||
            (is_rowid && wanted->is_text))
            return false;
        if (query->filter.test != RTL_ANY_ROW && query->filter.column == field && !is_rowid &&
            !reading->filter_decoder)
            reading->filter_decoder = decoder_of_one(stored, rtl_row_text(column, TYPE).data);
        if (is_rowid)
            source->rowid_field = (uint8_t)field;
        else
            source->choices[source->choice_count++] =
                (struct rtl_record_choice){(uint8_t)stored, (uint8_t)field, wanted->is_text};
    }
    return true;
}

/* Past the end, the key is no integer. */
static bool step_ahead(struct source *source)
{
    const enum rtl_btree_status status = rtl_btree_step(&source->tree);
    source->key_ahead.is_integer = false;
    return status == RTL_BTREE_NO_ROW ||
           (status == RTL_BTREE_ROW &&
            rtl_record_decode(source->key_decoder, source->tree.record, source->tree.record_end,
                              &source->key_ahead) &&
            source->key_ahead.is_integer);
}

/* A key that rises can be followed in step with the rowids of the main table, from its first. */
static bool start_in_step(struct reading *reading, size_t table)
{
    struct source *source = &reading->sources[table];
    if (!source->key_decoder || reading->query->first_rowid ||
        reading->query->tables[table].reference != reading->sources[RTL_MAIN_TABLE].rowid_field)
        return false;
    for (int64_t before = INT64_MIN;; before = source->key_ahead.integer) {
        if (!step_ahead(source))
            return false;
        if (!source->key_ahead.is_integer)
            break;
        if (source->key_ahead.integer <= before)
            return false;
    }
    rtl_btree_rewind(&source->tree);
    return step_ahead(source);
}

static enum rtl_btree_status find(struct source *source, int64_t key)
{
    if (source->keyed_by_rowid)
        return rtl_btree_seek(&source->tree, key);
    while (source->key_ahead.is_integer && source->key_ahead.integer < key)
        if (!step_ahead(source))
            return RTL_BTREE_ODD;
    return source->key_ahead.is_integer && source->key_ahead.integer == key ? RTL_BTREE_ROW
                                                                            : RTL_BTREE_NO_ROW;
}

static bool open_source(struct reading *reading, const struct rtl_pages *pages, size_t table)
{
    struct source *source = &reading->sources[table];
    const uint32_t root = root_of(reading, table);
    bool key_is_rowid;
    if (!root || !find_whether_key_is_rowid(reading, table, &key_is_rowid))
        return false;

    source->rowid_field = UNWANTED;
    sqlite3_stmt *column = ask(reading, "PRAGMA table_xinfo(%Q)", table);
    int status = SQLITE_ERROR;
    for (size_t stored = 0; column && (status = sqlite3_step(column)) == SQLITE_ROW; stored++)
        if (!place_column(reading, table, stored, column, key_is_rowid))
            break;
    sqlite3_finalize(column);
    return status == SQLITE_DONE &&
           (source->decoder =
                rtl_record_decoder_create(source->choices, source->choice_count, pages->size)) &&
           rtl_btree_open(&source->tree, pages, root) &&
           (table == RTL_MAIN_TABLE
                ? reading->query->filter.test == RTL_ANY_ROW || reading->filter_decoder
                : source->keyed_by_rowid || start_in_step(reading, table));
}

static struct rtl_field null_field(bool is_text)
{
    return is_text ? (struct rtl_field){.text = ""} : (struct rtl_field){.integer = 0};
}

static inline bool take_record(struct reading *reading, const struct source *source)
{
    if (source->rowid_field != UNWANTED)
        reading->row[source->rowid_field] = (struct rtl_field){{source->tree.rowid}, true};
    return rtl_record_decode(source->decoder, source->tree.record, source->tree.record_end,
                             reading->row);
}

static void clear_fields(struct reading *reading, const struct source *source)
{
    for (size_t i = 0; i < source->choice_count; i++)
        reading->row[source->choices[i].field] = null_field(source->choices[i].is_text);
    if (source->rowid_field != UNWANTED)
        reading->row[source->rowid_field] = null_field(false);
}

static bool join(struct reading *reading, size_t table)
{
    struct source *source = &reading->sources[table];
    const struct rtl_field key = reading->row[reading->query->tables[table].reference];
    if (key.is_integer == source->key.is_integer && key.integer == source->key.integer)
        return true;
    const int64_t *known = reading->query->tables[table].known_keys;
    if (known && key.is_integer && known[(uint64_t)key.integer % RTL_KNOWN_KEYS] == key.integer)
        return true;
    source->key = key;
    const enum rtl_btree_status status =
        key.is_integer ? find(source, key.integer) : RTL_BTREE_NO_ROW;
    if (status == RTL_BTREE_NO_ROW && source->has_row)
        clear_fields(reading, source);
    source->has_row = status == RTL_BTREE_ROW;
    return status == RTL_BTREE_ROW ? take_record(reading, source) : status == RTL_BTREE_NO_ROW;
}

static bool read_rows(struct reading *reading, struct rtl_query_run *run)
{
    struct source *main = &reading->sources[RTL_MAIN_TABLE];
    const struct rtl_query_filter filter = reading->query->filter;
    const int64_t first = reading->query->first_rowid, last = reading->query->last_rowid;
    enum rtl_btree_status status =
        first ? rtl_btree_step_to(&main->tree, first) : rtl_btree_step(&main->tree);
    for (; status == RTL_BTREE_ROW; status = rtl_btree_step(&main->tree)) {
        struct rtl_field tested;
        if (last && main->tree.rowid > last)
            return true;
        if (reading->filter_decoder) {
            if (!rtl_record_decode(reading->filter_decoder, main->tree.record,
                                   main->tree.record_end, &tested))
                return false;
            if ((tested.is_integer && tested.integer == filter.value) != (filter.test == RTL_IS))
                continue;
        }
        bool plain = take_record(reading, main);
        for (size_t table = 1; plain && table < reading->query->table_count; table++)
            plain = join(reading, table);
        if (!plain || !rtl_query_visit(run, reading->row))
            return false;
    }
    return status == RTL_BTREE_NO_ROW;
}

static bool begin_reading(struct reading *reading, const struct rtl_query *query)
{
    struct rtl_pages pages;
    reading->query = query;
    for (size_t field = 0; field < query->column_count; field++)
        reading->row[field] = null_field(query->columns[field].is_text);
    bool ok = rtl_pages_find(query->database, &pages);
    for (size_t table = 0; ok && table < query->table_count; table++)
        ok = open_source(reading, &pages, table);
    return ok;
}

static void end_reading(struct reading *reading)
{
    for (size_t table = 0; table < RTL_QUERY_TABLES; table++) {
        rtl_btree_close(&reading->sources[table].tree);
        rtl_record_decoder_destroy(reading->sources[table].decoder);
        rtl_record_decoder_destroy(reading->sources[table].key_decoder);
    }
    rtl_record_decoder_destroy(reading->filter_decoder);
}

bool rtl_query_read_pages(struct rtl_query_run *run)
{
    struct reading reading = {0};
    const bool ok = begin_reading(&reading, run->query) && read_rows(&reading, run);
    end_reading(&reading);
    return ok;
}

struct part {
    struct rtl_query query;
    struct rtl_query_run run;
    struct reading reading;
    bool is_whole;
};

static void read_part(void *parts, size_t index)
{
    struct part *part = (struct part *)parts + index;
    part->is_whole = read_rows(&part->reading, &part->run);
}

bool rtl_query_run_parts(const struct rtl_query *query, rtl_field_visitor *visit, void *contexts,
                         size_t context_size, size_t count)
{
    int64_t ends[2];
    rtl_find_rowids(query->database, query->tables[RTL_MAIN_TABLE].name, ends);
    struct part *parts = ends[0] > 0 && ends[1] >= ends[0] ? calloc(count, sizeof *parts) : NULL;
    if (!parts)
        return false;
    const int64_t length = (ends[1] - ends[0]) / (int64_t)count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct part *part = &parts[i];
        part->query = *query;
        part->query.first_rowid = i ? parts[i - 1].query.last_rowid + 1 : 0;
        part->query.last_rowid = i + 1 < count ? ends[0] + (int64_t)(i + 1) * length : 0;
        part->run = (struct rtl_query_run){&part->query, visit,
                                           .context = (char *)contexts + i * context_size};
        ok = length && begin_reading(&part->reading, &part->query);
    }
    if (ok)
        rtl_parallel_for(count, count, read_part, parts);
    for (size_t i = 0; i < count; i++) {
        ok &= parts[i].is_whole;
        end_reading(&parts[i].reading);
    }
    free(parts);
    return ok;
}
