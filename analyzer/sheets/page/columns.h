/* For the files that fill a page's tables, whose columns no user sees. */
#ifndef RTL_SHEETS_PAGE_COLUMNS_H
#define RTL_SHEETS_PAGE_COLUMNS_H

#include "model/table.h"
#include "sheets/page/page.h"

/* clang-format off */
#define NUMBER(name) {name, RTL_COL_INTEGER, NULL}
#define REAL(name) {name, RTL_COL_REAL, NULL}
#define TEXT(name) {name, RTL_COL_TEXT, NULL}
/* clang-format on */

#endif
