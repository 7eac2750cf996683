/* A database's pages. Whatever is read from those of a sound file must be what SQLite reads. */
#include "targets.h"

#include "sqlite/query.h"

#include <stdio.h>
#include <stdlib.h>

struct digest {
    const struct rtl_query *query;
    uint64_t hash;
};

static void mix(struct digest *digest, uint64_t value)
{
    digest->hash = (digest->hash ^ value) * 0x100000001b3U + 1;
}

static bool take_row(void *context, const struct rtl_field *row, struct rtl_error *err)
{
    (void)err;
    struct digest *digest = context;
    for (size_t i = 0; i < digest->query->column_count; i++) {
        if (digest->query->columns[i].is_text)
            for (const char *at = row[i].text; *at; at++)
                mix(digest, (uint64_t)*at);
        else
            mix(digest, (uint64_t)row[i].integer);
        mix(digest, row[i].is_integer);
    }
    return true;
}

static bool is_sound(const struct rtl_database *database)
{
    sqlite3_stmt *check = rtl_database_prepare(database, sqlite3_mprintf("PRAGMA integrity_check"));
    const bool sound =
        check && sqlite3_step(check) == SQLITE_ROW && rtl_span_is(rtl_row_text(check, 0), "ok");
    sqlite3_finalize(check);
    return sound;
}

static void compare(const struct rtl_database *database)
{
    enum { ID, NUMBER, B_ID };
    struct rtl_query query = rtl_query_of(database, "a");
    rtl_query_select(&query, RTL_MAIN_TABLE, "id n b_id");
    rtl_query_select_text(&query, RTL_MAIN_TABLE, "t");
    rtl_query_select_text(&query, rtl_query_join(&query, "b", "id", B_ID), "t");
    rtl_query_select(&query, rtl_query_join(&query, "c", "a_id", ID), "n");
    rtl_query_filter(&query, B_ID, RTL_IS_NOT, 7);
    struct rtl_error err;
    struct digest ours = {&query, 0}, theirs = ours;
    struct rtl_query_run alone = {&query, take_row, &theirs, .err = &err};
    if (rtl_query_run(&query, "", take_row, &ours, &err) && rtl_query_ask_sqlite(&alone) &&
        ours.hash != theirs.hash && is_sound(database)) {
        fputs("the pages and SQLite give different rows\n", stderr);
        abort();
    }
}

void fuzz_pages(struct rtl_span bytes)
{
    struct rtl_input *input = NULL;
    struct rtl_database *database = NULL;
    struct rtl_error err;
    if (rtl_input_open(fuzz_file("pages", bytes), &input, &err) &&
        rtl_database_open(input, &database, &err))
        compare(database);
    rtl_database_close(database);
    rtl_input_close(input);
}
