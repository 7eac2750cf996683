/*
 * The parts of the workbook writer. It writes the XML itself: with libxlsxwriter, a workbook took
 * eight times as long as the rest of its report.
 */
#ifndef RTL_TABLES_XLSX_XLSX_H
#define RTL_TABLES_XLSX_XLSX_H

#include "base/span.h"
#include "io/output.h"
#include "tables/tables.h"

#define XLSX_PROLOGUE "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define XLSX_SCHEMAS "http://schemas.openxmlformats.org/"
#define XLSX_NAMESPACE " xmlns=\"" XLSX_SCHEMAS "spreadsheetml/2006/main\""
#define XLSX_VERSION "12.0000" /* Excel 2007, which few programs still write */

enum { XLSX_ROWS = (1 << 20) - 1 /* under the header */, XLSX_LONGEST_NAME = 31 };

/* In the order of the styles' part. */
enum xlsx_style {
    XLSX_PLAIN,
    XLSX_HEADER,
    XLSX_INTEGER,
    XLSX_HUNDREDTHS,
    XLSX_FRACTION,
    XLSX_GROUPED,
    XLSX_GROUPED_THOUSANDTHS,
    XLSX_WRAPPED,
    XLSX_LINK,
    XLSX_TITLE,
};

/* A table, or as many of its rows as fit. */
struct xlsx_sheet {
    const struct rtl_table *table;
    size_t first, count;
    char name[XLSX_LONGEST_NAME + 1];
};

struct xlsx_part {
    char name[48];
    struct rtl_checksum checksum;
    int64_t start, end, next; /* in the file of parts */
    int fd;
};

struct xlsx {
    const struct rtl_table *front; /* the book's */
    RTL_ARRAY(struct xlsx_sheet) sheets;
    struct rtl_output out; /* of the part that is being written */
    struct rtl_arena arena;
    int parts_fd; /* they wait in memory, deflated */
    RTL_ARRAY(struct xlsx_part) parts;
    bool out_of_memory;
};

/* archive.c. `put` writes the part to `out`. */
bool xlsx_add_part(struct xlsx *xlsx, const char *name,
                   void (*put)(struct xlsx *xlsx, const void *context), const void *context,
                   struct rtl_error *err);
bool xlsx_write_archive(struct xlsx *xlsx, struct rtl_output *file, struct rtl_error *err);

/* cells.c. Rows and columns count from 0. */
struct rtl_span xlsx_escape(struct xlsx *xlsx, const char *text);
char *xlsx_put_column(char *to, size_t column);
void xlsx_put_text(struct xlsx *xlsx, size_t row, size_t column, enum xlsx_style style,
                   struct rtl_span escaped);
void xlsx_put_number(struct xlsx *xlsx, size_t row, size_t column, const struct rtl_column *kind,
                     const struct rtl_cell *cell);
void xlsx_put_styles(struct xlsx *xlsx, const void *unused);

/* Each takes a struct xlsx_sheet. */
void xlsx_put_sheet(struct xlsx *xlsx, const void *sheet);
void xlsx_put_front(struct xlsx *xlsx, const void *sheet);

#endif
