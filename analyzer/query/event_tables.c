/*
 * The datasets' tables as SQLite's virtual tables. SQLite makes no index for those, so each column
 * can have one here, for joins, ranges and groups.
 */
#include "query/internal.h"

#include "text/escape.h"

#include <math.h>

struct vtab {
    sqlite3_vtab base;
    struct joint_table *table;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct joint_table *table;
    const struct rtl_keyed *index; /* or NULL, for all rows in order */
    size_t at, end;
};

/* A plan is 1 + the column whose index it uses, or 0, and these for the arguments that it takes. */
enum { COLUMN_MASK = 0xff, HAS_EQUAL = 1 << 8, HAS_LEAST = 1 << 9, HAS_MOST = 1 << 10 };

static const struct rtl_column *column_of(const struct joint_table *table, int column)
{
    return rtl_relation_column(table->relation, (size_t)column);
}

static bool share_texts(struct rtl_sql *sql, const struct rtl_trace *trace, int64_t *values,
                        size_t count)
{
    rtl_str *shared = calloc(rtl_strtab_limit(&trace->strings), sizeof *shared);
    struct rtl_arena arena = {0};
    bool ok = shared != NULL;
    for (int64_t *each = values; ok && each < values + count; each++) {
        if (*each == RTL_UNKNOWN)
            continue;
        const char *text =
            shared[*each] ? NULL : rtl_valid_utf8(&arena, rtl_trace_text(trace, (rtl_str)*each));
        ok = shared[*each] ||
             (text && rtl_strtab_intern(&sql->strings, text, strlen(text), &shared[*each]));
        *each = shared[*each];
    }
    rtl_arena_free(&arena);
    free(shared);
    return ok;
}

static bool count_rows(struct joint_table *table, struct rtl_error *err)
{
    table->rows = 0;
    for (size_t i = 0, rows; i < table->sql->sources.count; i++, table->rows += rows)
        if (!rtl_dataset_rows(table->sql->datasets[i], table->relation, &rows, err))
            return false;
    return table->rows < UINT32_MAX ||
           rtl_fail(err, "the traces have over 4 billion rows; convert them to Parquet");
}

static bool read_column(struct joint_table *table, int column, struct rtl_error *err)
{
    struct rtl_sql *sql = table->sql;
    int64_t *values = calloc(table->rows + 1, sizeof *values);
    bool ok = values || rtl_fail_memory(err);
    for (size_t i = 0, first = 0, rows = 0; ok && i < sql->sources.count; i++, first += rows)
        ok = rtl_dataset_rows(sql->datasets[i], table->relation, &rows, err) &&
             rtl_dataset_read(sql->datasets[i], table->relation, (size_t)column, 0, rows,
                              values + first, err) &&
             (column_of(table, column)->type != RTL_COL_TEXT ||
              share_texts(sql, sql->sources.traces[i], values + first, rows) ||
              rtl_fail_memory(err));
    if (ok)
        table->values[column] = values;
    else
        free(values);
    return ok;
}

static int by_text(const void *left, const void *right, void *strings)
{
    return strcmp(rtl_strtab_text(strings, *(const rtl_str *)left),
                  rtl_strtab_text(strings, *(const rtl_str *)right));
}

/* Texts have small numbers, so only those are sorted, and the rows are dealt out to them. */
static bool deal_out(const struct joint_table *table, const int64_t *values,
                     struct rtl_keyed *index)
{
    const size_t count = rtl_strtab_limit(&table->sql->strings);
    uint32_t *next = calloc(2 * count, sizeof *next), *ids = next + count;
    if (!next)
        return false;
    for (size_t row = 0; row < table->rows; row++)
        next[RTL_MAX(values[row], 0)]++;
    for (uint32_t i = 0; i < count; i++)
        ids[i] = i;
    qsort_r(ids, count, sizeof *ids, by_text, &table->sql->strings);
    for (uint32_t i = 0, sum = 0; i < count; i++)
        next[ids[i]] = (sum += next[ids[i]]) - next[ids[i]];
    for (uint32_t row = 0; row < table->rows; row++)
        index[next[RTL_MAX(values[row], 0)]++] = (struct rtl_keyed){RTL_MAX(values[row], 0), row};
    free(next);
    return true;
}

static bool index_column(struct joint_table *table, int column, struct rtl_error *err)
{
    if (!table->values[column] && !read_column(table, column, err))
        return false;
    const bool is_text = column_of(table, column)->type == RTL_COL_TEXT;
    struct rtl_keyed *index = calloc(table->rows + 1, sizeof *index);
    for (uint32_t row = 0; index && !is_text && row < table->rows; row++)
        index[row] = (struct rtl_keyed){table->values[column][row], row};
    if (index && (is_text ? deal_out(table, table->values[column], index)
                          : rtl_sort_keyed(index, table->rows))) {
        table->indexes[column] = index;
        return true;
    }
    free(index);
    return rtl_fail_memory(err);
}

static int fail(sqlite3_vtab *vtab, const struct rtl_error *err)
{
    sqlite3_free(vtab->zErrMsg);
    vtab->zErrMsg = sqlite3_mprintf("%s", err->message);
    return SQLITE_ERROR;
}

static int connect_table(sqlite3 *database, void *context, int count, const char *const *words,
                         sqlite3_vtab **made, char **message)
{
    struct joint_table *table = context;
    sqlite3_str *text = sqlite3_str_new(database);
    (void)count, (void)words, (void)message;
    for (int i = 0; i < (int)rtl_relations[table->relation].column_count; i++)
        sqlite3_str_appendf(text, "%s\"%w\" %s", i ? ", " : "CREATE TABLE x(",
                            column_of(table, i)->name, rtl_attribute_type(column_of(table, i)));
    sqlite3_str_appendall(text, ")");
    char *definition = sqlite3_str_finish(text);
    const int status = definition ? sqlite3_declare_vtab(database, definition) : SQLITE_NOMEM;
    struct vtab *vtab = status == SQLITE_OK ? calloc(1, sizeof *vtab) : NULL;
    sqlite3_free(definition);
    if (!vtab)
        return status == SQLITE_OK ? SQLITE_NOMEM : status;
    vtab->table = table;
    *made = &vtab->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *vtab)
{
    free(vtab);
    return SQLITE_OK;
}

/* The share of the rows that one value of a column is likely to have. */
static double share_of_one(const struct joint_table *table, int column)
{
    const enum rtl_attribute attribute = rtl_relations[table->relation].columns[column];
    switch (attribute) {
    case RTL_OF_CORRELATION:
    case RTL_OF_START:
    case RTL_OF_END:
    case RTL_OF_LAUNCH:
    case RTL_OF_STACK:
    case RTL_OF_NUMBER:
    case RTL_OF_ADDRESS:
        return 1e-6;
    default:
        return attribute == RTL_OF_STEP || attribute == RTL_OF_NAME ? 1e-2 : 0.25;
    }
}

/* Fills `places` with those of the column's constraints that its index can serve. */
static int plan_for(const struct joint_table *table, sqlite3_index_info *info, int column,
                    int places[2])
{
    const enum rtl_column_type type = column_of(table, column)->type;
    int plan = 0;
    for (int i = 0; type != RTL_COL_REAL && i < info->nConstraint; i++) {
        const int test = info->aConstraint[i].op;
        const bool is_least =
                       test == SQLITE_INDEX_CONSTRAINT_GT || test == SQLITE_INDEX_CONSTRAINT_GE,
                   is_most =
                       test == SQLITE_INDEX_CONSTRAINT_LT || test == SQLITE_INDEX_CONSTRAINT_LE;
        if (!info->aConstraint[i].usable || info->aConstraint[i].iColumn != column)
            continue;
        if (test == SQLITE_INDEX_CONSTRAINT_EQ &&
            sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0) {
            *places = i;
            return HAS_EQUAL;
        }
        if (type == RTL_COL_INTEGER && (is_least || is_most)) {
            places[is_most] = i;
            plan |= is_most ? HAS_MOST : HAS_LEAST;
        }
    }
    return plan;
}

/* An index only narrows the search, and SQLite still tests each row. */
static int choose_plan(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    const struct joint_table *table = ((struct vtab *)vtab)->table;
    double least = 1;
    int best[2] = {0};
    for (int column = 0; column < (int)rtl_relations[table->relation].column_count; column++) {
        int places[2] = {0};
        const int plan = plan_for(table, info, column, places);
        const double share = plan == HAS_EQUAL                ? share_of_one(table, column)
                             : plan == (HAS_LEAST | HAS_MOST) ? 1e-3
                             : plan                           ? 0.5
                                                              : 1;
        if (share < least) {
            least = share;
            info->idxNum = plan | (column + 1);
            memcpy(best, places, sizeof best);
        }
    }
    if (info->idxNum & (HAS_EQUAL | HAS_LEAST))
        info->aConstraintUsage[best[0]].argvIndex = 1;
    if (info->idxNum & HAS_MOST)
        info->aConstraintUsage[best[1]].argvIndex = 1 + !!(info->idxNum & HAS_LEAST);
    if (!info->idxNum && info->nOrderBy == 1 && !info->aOrderBy->desc &&
        info->aOrderBy->iColumn >= 0 &&
        column_of(table, info->aOrderBy->iColumn)->type != RTL_COL_REAL) {
        info->idxNum = info->aOrderBy->iColumn + 1;
        info->orderByConsumed = 1;
    }
    const bool is_short = table->relation == RTL_STEPS || table->relation == RTL_GPUS ||
                          table->relation == RTL_TRACES;
    info->estimatedCost = (is_short ? 1e2 : table->relation == RTL_MARKERS ? 1e4 : 1e6) * least + 1;
    info->estimatedRows = (sqlite3_int64)info->estimatedCost;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **made)
{
    struct joint_table *table = ((struct vtab *)vtab)->table;
    struct rtl_error err;
    if (!count_rows(table, &err))
        return fail(vtab, &err);
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->table = table;
    *made = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

/* How many of the index's rows are surely below a value; or, for the upper end, not surely above.
 */
static size_t place_of(const struct joint_table *table, int column, sqlite3_value *value,
                       bool is_upper)
{
    const struct rtl_keyed *index = table->indexes[column];
    const int type = sqlite3_value_type(value);
    const bool is_text = column_of(table, column)->type == RTL_COL_TEXT;
    const char *text =
        is_text && type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    if (type == SQLITE_NULL)
        return is_upper ? 0 : table->rows;
    if (is_text ? !text
                : type > SQLITE_FLOAT ||
                      (type == SQLITE_FLOAT && fabs(sqlite3_value_double(value)) > 0x1p62))
        return is_upper ? table->rows : 0;
    const int64_t key = text ? 0
                             : sqlite3_value_int64(value) + (type != SQLITE_FLOAT ? 0
                                                             : is_upper           ? 1
                                                                                  : -1);
    size_t found = 0;
    for (size_t end = table->rows; found < end;) {
        const size_t middle = found + (end - found) / 2;
        const int order =
            text ? strcmp(rtl_strtab_text(&table->sql->strings, (rtl_str)index[middle].key), text)
                 : RTL_ORDER(index[middle].key, key);
        if (order < (int)is_upper)
            found = middle + 1;
        else
            end = middle;
    }
    return found;
}

static int begin_scan(sqlite3_vtab_cursor *base, int plan, const char *unused, int count,
                      sqlite3_value **values)
{
    struct cursor *cursor = (struct cursor *)base;
    struct joint_table *table = cursor->table;
    const int column = (plan & COLUMN_MASK) - 1;
    struct rtl_error err;
    (void)unused;
    if (column >= 0 && !table->indexes[column] && !index_column(table, column, &err))
        return fail(base->pVtab, &err);
    cursor->index = column < 0 ? NULL : table->indexes[column];
    cursor->at = plan & (HAS_EQUAL | HAS_LEAST) ? place_of(table, column, *values, false) : 0;
    cursor->end = plan & (HAS_EQUAL | HAS_MOST) ? place_of(table, column, values[count - 1], true)
                                                : table->rows;
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    ((struct cursor *)cursor)->at++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((struct cursor *)cursor)->at >= ((struct cursor *)cursor)->end;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const struct cursor *cursor = (struct cursor *)base;
    *rowid = cursor->index ? cursor->index[cursor->at].index : (sqlite3_int64)cursor->at;
    return SQLITE_OK;
}

static int give_value(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    struct joint_table *table = ((struct cursor *)base)->table;
    const struct rtl_strtab *strings = &table->sql->strings;
    struct rtl_error err;
    sqlite3_int64 row;
    if (!table->values[column] && !read_column(table, column, &err))
        return fail(base->pVtab, &err);
    give_rowid(base, &row);
    const int64_t value = table->values[column][row];
    if (value == RTL_UNKNOWN)
        sqlite3_result_null(context);
    else if (column_of(table, column)->type == RTL_COL_TEXT)
        sqlite3_result_text(context, rtl_strtab_text(strings, (rtl_str)value),
                            (int)rtl_strtab_size(strings, (rtl_str)value), SQLITE_STATIC);
    else if (column_of(table, column)->type == RTL_COL_REAL)
        sqlite3_result_double(context, rtl_real_in(value));
    else
        sqlite3_result_int64(context, value);
    return SQLITE_OK;
}

int sql_add_event_tables(struct rtl_sql *sql)
{
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xBestIndex = choose_plan,
                                          .xDisconnect = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = begin_scan,
                                          .xNext = next_row,
                                          .xEof = is_at_end,
                                          .xColumn = give_value,
                                          .xRowid = give_rowid};
    int status = SQLITE_OK;
    for (enum rtl_relation each = 0; status == SQLITE_OK && each < RTL_RELATIONS; each++) {
        sql->tables[each] = (struct joint_table){sql, .relation = each};
        status = sqlite3_create_module(sql->database, rtl_relations[each].name, &module,
                                       &sql->tables[each]);
    }
    return status;
}
