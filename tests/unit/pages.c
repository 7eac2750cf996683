#include "collector/sinks/database/pages.h"

#include <setjmp.h>
#include <sqlite3.h>
#include <stdarg.h>

#include <cmocka.h>

/* Numbers on both sides of each change of size, as ids and as values. */
static void sqlite_reads_each_size_of_number(void **state)
{
    (void)state;
    for (int bits = 1; bits < 63; bits++) {
        const int64_t power = INT64_C(1) << bits;
        const int64_t rows[][5] = {{power - 1, power - 1, -power, INT64_MIN, INT64_MAX},
                                   {power, power, -power - 1, 0, -1}};
        sqlite3 *db;
        sqlite3_stmt *query;
        sqlite3_int64 size;
        sqlite3_open(":memory:", &db);
        sqlite3_exec(db,
                     "PRAGMA page_size = 4096; CREATE TABLE t (id INTEGER PRIMARY KEY, a, b, c, d)",
                     NULL, NULL, NULL);
        uint8_t *file = sqlite3_serialize(db, "main", &size, 0);
        struct page *leaf = (struct page *)file + 1;
        leaf_begin(leaf);
        for (int row = 0; row < 2; row++)
            assert_true(leaf_add(leaf, (struct page_row){rows[row], 5, 0}));
        assert_int_equal(leaf_last_id(leaf), power);
        assert_int_equal(leaf_value(leaf, power, 2), -power - 1);
        assert_int_equal(leaf_value(leaf, power + 1, 2), 0);
        sqlite3_deserialize(db, "main", file, size, size, SQLITE_DESERIALIZE_FREEONCLOSE);
        sqlite3_prepare_v2(db, "SELECT * FROM t", -1, &query, NULL);
        for (int row = 0; row < 2; row++) {
            assert_int_equal(sqlite3_step(query), SQLITE_ROW);
            for (int column = 0; column < 5; column++)
                assert_int_equal(sqlite3_column_type(query, column) == SQLITE_NULL
                                     ? INT64_MIN
                                     : sqlite3_column_int64(query, column),
                                 rows[row][column]);
        }
        assert_int_equal(sqlite3_step(query), SQLITE_DONE);
        sqlite3_finalize(query);
        sqlite3_close(db);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sqlite_reads_each_size_of_number)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
