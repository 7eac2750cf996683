/* Writes PyTorch scripts that run a trace's operators alone, from the report `replay`. */
#include "reports/replay/scripts.h"

#include "io/output.h"
#include "targets/target.h"
#include "text/number.h"

#include <ctype.h>
#include <stdio.h>

extern const char rtl_replay_script[];

/* Where the script takes its operator. */
static const char slot[] = "b\"{}\"";

static bool names_row(const char *word, const struct rtl_table *table, size_t row)
{
    int64_t index;
    return strcmp(word, rtl_table_text_at(table, row, "name")) == 0 ||
           (rtl_parse_integer(rtl_span_of(word), &index) && index == (int64_t)row);
}

static bool is_written(const struct rtl_script_options *options, const struct rtl_table *table,
                       size_t row)
{
    bool chosen = options->all;
    for (size_t i = 0; i < options->chosen.count; i++)
        chosen |= names_row(options->chosen.items[i], table, row);
    return chosen && *rtl_table_text_at(table, row, "replay_ir");
}

/* The JSON stands in a string of bytes, in which only plain characters stand for themselves. */
static void put_as_bytes(struct rtl_output *out, const char *json)
{
    enum { LINE_LENGTH = 80 };
    size_t length = 0;
    rtl_output_text(out, "(\n    b'");
    for (const unsigned char *at = (const unsigned char *)json; *at; at++) {
        bool is_plain = *at >= ' ' && *at <= '~' && *at != '\'' && *at != '\\';
        if (is_plain)
            rtl_output_char(out, (char)*at);
        else
            rtl_output_format(out, "\\x%02x", *at);
        if (++length > LINE_LENGTH && *at == ' ') {
            rtl_output_text(out, "'\n    b'");
            length = 0;
        }
    }
    rtl_output_text(out, "'\n)");
}

/* A script that was edited is the user's. */
static enum rtl_existing classify_script(const struct rtl_found_file *found,
                                         const struct rtl_file_kind *kind)
{
    const char *slot_at = strstr(rtl_replay_script, slot);
    const size_t before = (size_t)(slot_at - rtl_replay_script);
    (void)kind;
    return strncmp(found->head.data, rtl_replay_script, before) == 0 &&
                   rtl_span_ends(found->head, slot_at + strlen(slot))
               ? RTL_OUR_FILE
               : RTL_OTHER_FILE;
}

static const struct rtl_file_kind script_kind = {"a script as rtl wrote it",
                                                 .classify = classify_script};
static const struct rtl_file_kind list_kind = {
    "rtl's list of operators", .classify = rtl_classify_by_opening, .detail = "[\n{"};

/* A script goes by its row, and the list by the number of rows. */
static bool name_file(const struct rtl_script_options *options, const struct rtl_table *table,
                      size_t row, const char *folder, char path[PATH_MAX], struct rtl_book *book,
                      struct rtl_error *err)
{
    const bool is_list = row == rtl_table_rows(table);
    const char *name = is_list ? "" : rtl_table_text_at(table, row, "name");
    char stem[64] = "";
    for (size_t i = 0; name[i] && i + 1 < sizeof stem; i++)
        stem[i] = (char)(isalnum((unsigned char)name[i]) ? name[i] : '_');
    const struct rtl_file_kind *kind = is_list ? &list_kind : &script_kind;
    if ((is_list ? snprintf(path, PATH_MAX, "%s/replay_ir.json", folder)
                 : snprintf(path, PATH_MAX, "%s/op%03zu_%s.py", folder, row, stem)) >= PATH_MAX)
        return rtl_fail(err, "%.200s...: the path is too long", folder);
    if (options->folder)
        return rtl_check_target(path, kind, rtl_naming_of(path, options->force), NULL, err);
    char wanted[PATH_MAX];
    memcpy(wanted, path, sizeof wanted);
    if (rtl_step_aside(path, kind, RTL_DEFAULT_NAME, NULL))
        rtl_book_warn(book, RTL_STEPPED_ASIDE, wanted, path);
    return true;
}

static bool write_script(const struct rtl_table *table, size_t row, const char *path,
                         const char *input, struct rtl_error *err)
{
    const char *slot_at = strstr(rtl_replay_script, slot);
    struct rtl_output out;
    if (!rtl_output_open(&out, path, input, err))
        return false;
    rtl_output_bytes(&out, rtl_replay_script, (size_t)(slot_at - rtl_replay_script));
    put_as_bytes(&out, rtl_table_text_at(table, row, "replay_ir"));
    rtl_output_text(&out, slot_at + strlen(slot));
    return rtl_output_commit(&out, err);
}

static bool write_arguments(const struct rtl_script_options *options, const struct rtl_table *table,
                            const char *path, const char *input, struct rtl_error *err)
{
    struct rtl_output out;
    if (!rtl_output_open(&out, path, input, err))
        return false;
    const char *before = "[\n";
    for (size_t row = 0; row < rtl_table_rows(table); row++) {
        if (!is_written(options, table, row))
            continue;
        rtl_output_text(&out, before);
        rtl_output_text(&out, rtl_table_text_at(table, row, "replay_ir"));
        before = ",\n";
    }
    rtl_output_text(&out, "\n]\n");
    return rtl_output_commit(&out, err);
}

static bool count_written(const struct rtl_script_options *options, const struct rtl_table *table,
                          const char *input, size_t *count, struct rtl_error *err)
{
    for (size_t i = 0; i < options->chosen.count; i++) {
        size_t row = 0;
        while (row < rtl_table_rows(table) && !names_row(options->chosen.items[i], table, row))
            row++;
        if (row == rtl_table_rows(table))
            return rtl_fail(err, "%s: --op %.80s is not in the list; see it with no options", input,
                            options->chosen.items[i]);
    }
    *count = 0;
    for (size_t row = 0; row < rtl_table_rows(table); row++)
        *count += is_written(options, table, row);
    return *count || rtl_fail(err,
                              "%s: has no arguments for that; record with "
                              "torch.profiler.profile(record_shapes=True)",
                              input);
}

bool rtl_write_replay_scripts(const struct rtl_script_options *options, struct rtl_book *book,
                              const char *input, struct rtl_error *err)
{
    const struct rtl_table *table = rtl_book_table(book, "operators");
    char *folder = options->folder ? strdup(options->folder) : rtl_path_beside(input, "_replay");
    char path[PATH_MAX];
    const size_t rows = rtl_table_rows(table);
    size_t count = 0;
    bool ok = (folder || rtl_fail_memory(err)) && count_written(options, table, input, &count, err);
    /* In a folder that was named, all are checked before the first is written. */
    for (size_t row = 0; ok && options->folder && row <= rows; row++)
        ok = (row < rows && !is_written(options, table, row)) ||
             name_file(options, table, row, folder, path, book, err);
    ok = ok && rtl_make_folder(folder, err);
    for (size_t row = 0; ok && row < rows; row++)
        ok = !is_written(options, table, row) ||
             (name_file(options, table, row, folder, path, book, err) &&
              write_script(table, row, path, input, err));
    ok = ok && name_file(options, table, rows, folder, path, book, err) &&
         write_arguments(options, table, path, input, err) &&
         (!options->json || write_arguments(options, table, "-", input, err));
    if (ok && options->all && count < rtl_table_rows(table))
        rtl_book_aside(book, "%zu operators are left out, since their arguments are not on record",
                       rtl_table_rows(table) - count);
    if (ok)
        rtl_book_aside(book, "wrote %zu script%s and %s to %s", count, count == 1 ? "" : "s",
                       basename(path), folder);
    free(folder);
    return ok;
}
