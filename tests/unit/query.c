/* A query gives the rows that plain SQL gives, however much of it comes from the pages. */
#include "sqlite/query.h"
#include "base/array.h"

#include <stdio.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define PATH "query.db"
#define TABLE_A "CREATE TABLE a (id INTEGER PRIMARY KEY, n INT, t TEXT, unused, b_id INT);"
#define TABLE_B "CREATE TABLE b (t TEXT, id INTEGER PRIMARY KEY, n INT);"
#define TABLE_C "CREATE TABLE c (id INTEGER PRIMARY KEY, a_id INT, n INT);"
#define TABLES TABLE_A TABLE_B TABLE_C

enum { ROWS = 6000, ALL = -1 };

/* Integers of each width and sign, NULL, ids of each length, and keys in no order or of no row. */
static const char fill[] =
    "WITH RECURSIVE i(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM i LIMIT 6000) "
    "INSERT INTO a (id, n, t, unused, b_id) SELECT (i - 50) * (i - 50) * (i - 50) * abs(i - 50), "
    "iif(i % 67, (1 - i % 2 * 2 << i % 64) + i % 3 / 2 * iif(i % 64 = 63, 0, -1), NULL), "
    "iif(i % 11, substr(printf('%.*c', i % 90, 'x') || 'é', 2), NULL), "
    "CASE i % 3 WHEN 0 THEN 1.5 WHEN 1 THEN x'00ff' END, "
    "iif(i % 13, iif(i % 500 < 250, i, i * 7919 % 7000), NULL) FROM i;"
    "INSERT OR IGNORE INTO b (t, id, n) SELECT t, b_id, n FROM a WHERE b_id % 5;"
    "INSERT INTO c (a_id, n) SELECT id, n FROM a WHERE id % 7 ORDER BY id;";

static const char plain_sql[] =
    "SELECT a.id, a.n, a.b_id, NULL, b.id, b.n, c.n, a.t, b.t FROM a NOT INDEXED "
    "LEFT JOIN b ON b.id = a.b_id LEFT JOIN c ON c.a_id = a.id WHERE a.b_id IS NOT 30";

static struct rtl_query same_query(const struct rtl_database *database)
{
    enum { ID, NUMBER, B_ID };
    struct rtl_query query = rtl_query_of(database, "a");
    rtl_query_select(&query, RTL_MAIN_TABLE, "ID n b_id missing");
    const int b = rtl_query_join(&query, "b", "missing|id", B_ID);
    rtl_query_select(&query, b, "id n");
    rtl_query_select(&query, rtl_query_join(&query, "c", "a_id", ID), "n");
    rtl_query_select_text(&query, RTL_MAIN_TABLE, "t");
    rtl_query_select_text(&query, b, "t");
    rtl_query_filter(&query, B_ID, RTL_IS_NOT, 30);
    assert_int_equal(rtl_query_join(&query, "missing", "id", ID), RTL_NO_TABLE);
    return query;
}

static bool check_row(void *expected, const struct rtl_field *row, struct rtl_error *err)
{
    enum { INTEGERS = 7, COLUMNS = 9 };
    (void)err;
    assert_int_equal(sqlite3_step(expected), SQLITE_ROW);
    for (int i = 0; i < INTEGERS; i++) {
        assert_int_equal(row[i].is_integer, sqlite3_column_type(expected, i) == SQLITE_INTEGER);
        assert_int_equal(row[i].integer, sqlite3_column_int64(expected, i));
    }
    for (int i = INTEGERS; i < COLUMNS; i++) {
        const char *text = rtl_row_text(expected, i).data;
        assert_string_equal(row[i].text, text ? text : "");
    }
    return true;
}

/* The writer stays open, so that a write-ahead log is still there. */
static sqlite3 *write_file(const char *before, const char *after, int reserved_bytes)
{
    sqlite3 *writer;
    unlink(PATH);
    assert_int_equal(sqlite3_open(PATH, &writer), SQLITE_OK);
    sqlite3_file_control(writer, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved_bytes);
    const char *const scripts[] = {"PRAGMA synchronous = OFF", before, fill, after};
    for (size_t i = 0; i < RTL_COUNT(scripts); i++)
        if (sqlite3_exec(writer, scripts[i], NULL, NULL, NULL) != SQLITE_OK)
            fail_msg("%s: %s", scripts[i], sqlite3_errmsg(writer));
    return writer;
}

static struct rtl_database *open_file(void)
{
    struct rtl_input *input = NULL;
    struct rtl_database *database = NULL;
    struct rtl_error err;
    assert_true(rtl_input_open(PATH, &input, &err) && rtl_database_open(input, &database, &err));
    rtl_input_close(input);
    return database;
}

/* Returns how many rows came from the pages, or ALL. */
static int64_t check_file(sqlite3 *writer)
{
    struct rtl_database *database = open_file();
    const struct rtl_query query = same_query(database);
    sqlite3_stmt *expected;
    struct rtl_error err;
    assert_int_equal(sqlite3_prepare_v2(writer, plain_sql, -1, &expected, NULL), SQLITE_OK);
    struct rtl_query_run run = {&query, check_row, expected, .err = &err};
    const int64_t from_pages = rtl_query_read_pages(&run) ? ALL : (int64_t)run.rows;
    if (from_pages != ALL && !rtl_query_ask_sqlite(&run))
        fail_msg("%s", err.message);
    assert_int_equal(sqlite3_step(expected), SQLITE_DONE);
    sqlite3_finalize(expected);
    rtl_database_close(database);
    sqlite3_close(writer);
    return from_pages;
}

static void plain_tables_come_from_their_pages(void **state)
{
    (void)state;
    static const char *const scripts[][2] = {
        {TABLES, ""},
        {"PRAGMA page_size = 512;" TABLES, ""},
        {"PRAGMA page_size = 65536;" TABLES, ""},
        {"PRAGMA auto_vacuum = FULL; PRAGMA page_size = 512;" TABLES,
         "DELETE FROM a WHERE b_id % 100 < 70; DELETE FROM b WHERE id % 90 > 20"},
        {TABLES, "UPDATE a SET t = t || t WHERE n > 0; CREATE INDEX i ON a (n, b_id, t)"},
        {TABLES, "DELETE FROM a"},
        {TABLES, "DELETE FROM b; DELETE FROM c"},
        {TABLES, "INSERT INTO a (id, b_id) VALUES (9223372036854775807, -9223372036854775808);"
                 "INSERT INTO b (id) VALUES (-9223372036854775808)"},
        {"PRAGMA journal_mode = WAL;" TABLES, "PRAGMA wal_checkpoint(TRUNCATE)"},
    };
    for (size_t i = 0; i < RTL_COUNT(scripts); i++)
        assert_int_equal(check_file(write_file(scripts[i][0], scripts[i][1], 0)), ALL);
    assert_int_equal(check_file(write_file(TABLES, "", 40)), ALL);
}

static void sqlite_takes_over_at_an_odd_row(void **state)
{
    (void)state;
    static const char *const changes[] = {"n = 2.5", "n = '7 dwarfs'", "t = x'6869'",
                                          "t = hex(zeroblob(5000))", "b_id = 1e300"};
    for (size_t i = 0; i < RTL_COUNT(changes); i++) {
        char sql[200];
        snprintf(sql, sizeof sql,
                 "UPDATE a SET %s WHERE id = (SELECT id FROM a WHERE b_id IS NOT 30 LIMIT 1 OFFSET "
                 "4000)",
                 changes[i]);
        assert_int_equal(check_file(write_file(TABLES, sql, 0)), 4000);
    }
    assert_in_range(check_file(write_file(TABLES, "UPDATE b SET n = 0.5 WHERE id = 101", 0)), 1,
                    ROWS - 1);
}

static void sqlite_reads_tables_that_are_not_plain(void **state)
{
    (void)state;
    static const char *const scripts[][2] = {
        {"PRAGMA encoding = 'UTF-16le';" TABLES, ""},
        {"PRAGMA journal_mode = WAL;" TABLES,
         "PRAGMA wal_checkpoint(TRUNCATE); UPDATE a SET n = 3"},
        {TABLES, "ALTER TABLE a RENAME TO z; CREATE VIEW a AS SELECT * FROM z"},
        {TABLES, "ALTER TABLE a DROP n; ALTER TABLE a ADD n INT DEFAULT 5"},
        {TABLES, "INSERT INTO c (a_id, n) VALUES (1, 2)"},
        {TABLES, "INSERT INTO c (a_id, n) SELECT max(a_id), n FROM c"},
        {TABLES, "INSERT INTO c (a_id, n) VALUES (NULL, 2)"},
        {TABLE_A TABLE_B "CREATE TABLE c (a_id INT, n REAL)", "UPDATE c SET n = 4"},
        {TABLE_A TABLE_C "CREATE TABLE b (t, id INTEGER PRIMARY KEY DESC, n)", ""},
        {TABLE_A TABLE_C "CREATE TABLE b (t, id INT PRIMARY KEY, n)", ""},
        {TABLE_B TABLE_C
         "CREATE TABLE a (id INTEGER PRIMARY KEY, n, t, unused, b_id INT) WITHOUT ROWID",
         ""},
        {TABLE_B TABLE_C
         "CREATE TABLE a (id INTEGER PRIMARY KEY, g AS (1), n, t, unused, b_id INT)",
         ""},
    };
    for (size_t i = 0; i < RTL_COUNT(scripts); i++)
        assert_int_equal(check_file(write_file(scripts[i][0], scripts[i][1], 0)), 0);
}

static bool refuse_row(void *calls, const struct rtl_field *row, struct rtl_error *err)
{
    (void)row;
    ++*(int *)calls;
    return rtl_fail(err, "refused");
}

static void a_visitor_stops_the_query_with_its_own_error(void **state)
{
    (void)state;
    static const char *const schemas[] = {TABLES, "PRAGMA encoding = 'UTF-16le';" TABLES};
    for (size_t i = 0; i < RTL_COUNT(schemas); i++) {
        sqlite3_close(write_file(schemas[i], "", 0));
        struct rtl_database *database = open_file();
        const struct rtl_query query = same_query(database);
        struct rtl_error err;
        int calls = 0;
        assert_false(rtl_query_run(&query, PATH, refuse_row, &calls, &err));
        assert_int_equal(calls, 1);
        assert_string_equal(err.message, "refused");
        rtl_database_close(database);
    }
}

static bool accept_row(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    (void)context, (void)row, (void)err;
    return true;
}

static void a_page_that_is_its_own_child_is_damage(void **state)
{
    (void)state;
    enum { ROOT_OF_A = 4096, LAST_CHILD = 8 };
    sqlite3_close(write_file("PRAGMA page_size = 4096;" TABLES, "", 0));
    FILE *file = fopen(PATH, "r+e");
    assert_true(file && fseek(file, ROOT_OF_A + LAST_CHILD, SEEK_SET) == 0 &&
                fwrite("\0\0\0\2", 4, 1, file) == 1 && fclose(file) == 0);
    struct rtl_database *database = open_file();
    const struct rtl_query query = same_query(database);
    struct rtl_error err;
    assert_false(rtl_query_run(&query, PATH, accept_row, NULL, &err));
    assert_non_null(strstr(err.message, PATH ": the database is damaged"));
    rtl_database_close(database);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_tables_come_from_their_pages),
        cmocka_unit_test(sqlite_takes_over_at_an_odd_row),
        cmocka_unit_test(sqlite_reads_tables_that_are_not_plain),
        cmocka_unit_test(a_visitor_stops_the_query_with_its_own_error),
        cmocka_unit_test(a_page_that_is_its_own_child_is_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
