/* Reads the tables of export/rpd/sites.sql into a trace. The collector does so too, to go on. */
#ifndef RTL_READ_RPD_SITE_TABLES_H
#define RTL_READ_RPD_SITE_TABLES_H

#include "model/trace.h"

#include <sqlite3.h>

enum rpd_site_table { RPD_LOCATIONS, RPD_FRAMES, RPD_LIBRARY_CALLS, RPD_SITES, RPD_SITE_TABLES };

struct rpd_site_reader {
    struct rtl_trace *trace;
    enum rpd_site_table table;               /* whose query is being run */
    struct rtl_map indexes[RPD_SITE_TABLES]; /* a row's id to the trace's index */
};

/* To be run in order, with each row given to the function. A lack of memory is noted in the trace.
 */
extern const char *const rpd_site_queries[RPD_SITE_TABLES];
void rpd_take_site_row(void *reader, sqlite3_stmt *row);
void rpd_site_reader_free(struct rpd_site_reader *reader);

#endif
