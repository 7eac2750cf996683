/* One page that needs no network. A user's text is only ever data in it, which viewer/ shows as
 * text. */
#include "io/output.h"
#include "tables/page_data.h"
#include "tables/tables.h"

/* rtl knows its own files by this, so it never changes. */
#define OPENING                                                           \
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n<meta " \
    "http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "

extern const char rtl_page_style[];
extern const char *const rtl_page_modules[]; /* names and texts in turn, then NULL */

enum { MOST_ROWS = 20000 };

/* An import map of data URLs lets the modules find each other in one file, with no bundler. */
static void put_modules(FILE *file)
{
    fputs("<script type=\"importmap\">{\"imports\":{", file);
    for (const char *const *module = rtl_page_modules; *module; module += 2) {
        fprintf(file, "\n\"viewer/%s\":\"data:text/javascript;charset=utf-8,", module[0]);
        for (const unsigned char *at = (const unsigned char *)module[1]; *at; at++)
            if (*at < ' ' || *at > '~' || strchr("\"#%<?\\", *at))
                fprintf(file, "%%%02x", *at);
            else
                putc_unlocked(*at, file);
        fprintf(file, "//%%23 sourceURL=viewer/%s\"%s", module[0], module[2] ? "," : "");
    }
    fputs("}}</script>\n", file);
}

bool rtl_put_page(FILE *file, const struct rtl_book *book, const char *title, bool is_served)
{
    bool ok = true;
    fprintf(file,
            OPENING
            "style-src 'unsafe-inline'; script-src 'unsafe-inline' data:; img-src data:%s\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>rtl</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n%s</style>\n",
            is_served ? "; connect-src 'self'" : "", rtl_page_style);
    put_modules(file);
    fputs("<body><noscript>This report needs JavaScript.</noscript>\n"
          "<script type=\"application/json\" id=\"contents\">",
          file);
    rtl_put_page_contents(file, book, title);
    for (size_t i = 0; ok && i < book->tables.count; i++) {
        const struct rtl_table *table = book->tables.items[i];
        fputs("</script>\n<script type=\"application/json\" class=\"rows\">", file);
        ok = rtl_put_page_rows(file, table, table->is_for_charts ? SIZE_MAX : MOST_ROWS);
    }
    fputs("</script>\n<script type=\"module\">import \"viewer/main.js\";</script></body></html>\n",
          file);
    return ok;
}

static ssize_t pass_on(void *out, const char *bytes, size_t size)
{
    rtl_output_bytes(out, bytes, size);
    return (ssize_t)size;
}

static bool write_html(const struct rtl_book *book, const struct rtl_destination *to,
                       struct rtl_error *err)
{
    struct rtl_output out;
    if (!rtl_output_open(&out, to->path, to->input, err))
        return false;
    FILE *file = fopencookie(&out, "w", (cookie_io_functions_t){.write = pass_on});
    bool ok = file && rtl_put_page(file, book, to->title, false);
    ok = file && fclose(file) == 0 && ok;
    ok = ok ? rtl_output_commit(&out, err) : rtl_fail_memory(err);
    rtl_output_discard(&out);
    return ok;
}

const struct rtl_table_format rtl_format_html = {
    .extensions = {".html", ".htm"},
    .has_charts = true,
    .kind = {"a report's page", .classify = rtl_classify_by_opening, .detail = OPENING},
    .write = write_html,
};
