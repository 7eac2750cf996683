/* The collector's floor: a row for each of N kernels, inserted one by one in one commit. */
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* ?1 is the kernel's id and ?2 its time. */
static const char insert[] =
    "INSERT INTO rocpd_op VALUES (?1, 0, 0, ?1, ?2, ?2 + 900, 100, 2, '', 0, ?1, ?1, 100, ?2)";

int main(int count, char **words)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    bool ok = count == 3 && sqlite3_open(words[1], &db) == SQLITE_OK &&
              sqlite3_exec(db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL,
                           NULL, NULL) == SQLITE_OK &&
              sqlite3_prepare_v2(db, insert, -1, &statement, NULL) == SQLITE_OK;
    const long kernels = ok ? strtol(words[2], NULL, 10) : 0;
    for (long id = 1; ok && id <= kernels; id++) {
        sqlite3_bind_int64(statement, 1, id);
        sqlite3_bind_int64(statement, 2, 86400000000000 + id * 5000);
        ok = sqlite3_step(statement) == SQLITE_DONE;
        sqlite3_reset(statement);
    }
    ok = ok && sqlite3_exec(db, "COMMIT", NULL, NULL, NULL) == SQLITE_OK;
    if (!ok)
        fprintf(stderr, "%s\n", db ? sqlite3_errmsg(db) : "usage: insert_floor DATABASE KERNELS");
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return !ok;
}
