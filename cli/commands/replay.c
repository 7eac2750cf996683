#include <ctype.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/output.h"
#include "book.h"
#include "command.h"
#include "input.h"
#include "sheets/report.h"
#include "target.h"

extern const char cli_replay_script[];

/* Where the script takes its operator. */
static const char slot[] = "b\"{}\"";

struct replay_args {
    struct rtl_report_options sheets; /* first, as a report's own options count from it */
    const char *folder;
    struct cli_texts chosen;
    bool all, json, force;
    struct cli_selection selection;
};

#define AT(name) .offset = offsetof(struct replay_args, name)
static const struct cli_option options[] = {
    {.name = "op",
     .type = CLI_TEXTS,
     AT(chosen),
     .value = "INDEX|NAME",
     .help =
         "write the operator with this index in the list, or all with this name; may be repeated"},
    {.name = "all", .type = CLI_FLAG, AT(all), .help = "write every operator"},
    {.name = "output-dir",
     .letter = 'o',
     .type = CLI_TEXT,
     AT(folder),
     .value = "FOLDER",
     .help = "where the scripts and replay_ir.json go (default: beside the input)"},
    {.name = "json",
     .type = CLI_FLAG,
     AT(json),
     .help = "print the list, or the arguments that were written, as JSON"},
    CLI_FORCE_OPTION(offsetof(struct replay_args, force)),
};

static const char *text_at(const struct rtl_table *table, size_t row, const char *column)
{
    const struct rtl_cell *cell = &rtl_table_row(table, row)[rtl_table_column(table, column)];
    return cell->type == RTL_CELL_TEXT ? rtl_cell_text(table, cell) : "";
}

static bool names_row(const char *word, const struct rtl_table *table, size_t row)
{
    int64_t index;
    return strcmp(word, text_at(table, row, "name")) == 0 ||
           (rtl_parse_integer(rtl_span_of(word), &index) && index == (int64_t)row);
}

static bool is_written(const struct replay_args *args, const struct rtl_table *table, size_t row)
{
    bool chosen = args->all;
    for (size_t i = 0; i < args->chosen.count; i++)
        chosen |= names_row(args->chosen.items[i], table, row);
    return chosen && *text_at(table, row, "replay_ir");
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
static enum rtl_occupant judge_script(const struct rtl_found_file *found,
                                      const struct rtl_kind *kind)
{
    const char *slot_at = strstr(cli_replay_script, slot);
    const size_t before = (size_t)(slot_at - cli_replay_script);
    (void)kind;
    return strncmp(found->head.data, cli_replay_script, before) == 0 &&
                   rtl_span_ends(found->head, slot_at + strlen(slot))
               ? RTL_OURS
               : RTL_OTHER;
}

static const struct rtl_kind script_kind = {"a script as rtl wrote it", .judge = judge_script};
static const struct rtl_kind list_kind = {"rtl's list of operators", .judge = rtl_judge_by_opening,
                                          .detail = "[\n{"};

/* A script goes by its row, and the list by the number of rows. */
static bool name_file(const struct replay_args *args, const struct rtl_table *table, size_t row,
                      const char *folder, char path[PATH_MAX], struct rtl_error *err)
{
    const bool is_list = row == rtl_table_rows(table);
    const char *name = is_list ? "" : text_at(table, row, "name");
    char stem[64] = "";
    for (size_t i = 0; name[i] && i + 1 < sizeof stem; i++)
        stem[i] = (char)(isalnum((unsigned char)name[i]) ? name[i] : '_');
    char *chosen;
    if ((is_list ? asprintf(&chosen, "%s/replay_ir.json", folder)
                 : asprintf(&chosen, "%s/op%03zu_%s.py", folder, row, stem)) < 0)
        return rtl_fail_memory(err);
    return cli_choose_target(path, args->folder ? chosen : NULL, chosen,
                             is_list ? &list_kind : &script_kind, args->force, NULL, err);
}

static bool write_script(const struct rtl_table *table, size_t row, const char *path,
                         const char *input, struct rtl_error *err)
{
    const char *slot_at = strstr(cli_replay_script, slot);
    struct rtl_output out;
    if (!rtl_output_open(&out, path, input, err))
        return false;
    rtl_output_bytes(&out, cli_replay_script, (size_t)(slot_at - cli_replay_script));
    put_as_bytes(&out, text_at(table, row, "replay_ir"));
    rtl_output_text(&out, slot_at + strlen(slot));
    return rtl_output_commit(&out, err);
}

static bool write_arguments(const struct replay_args *args, const struct rtl_table *table,
                            const char *path, const char *input, struct rtl_error *err)
{
    struct rtl_output out;
    if (!rtl_output_open(&out, path, input, err))
        return false;
    const char *before = "[\n";
    for (size_t row = 0; row < rtl_table_rows(table); row++) {
        if (!is_written(args, table, row))
            continue;
        rtl_output_text(&out, before);
        rtl_output_text(&out, text_at(table, row, "replay_ir"));
        before = ",\n";
    }
    rtl_output_text(&out, "\n]\n");
    return rtl_output_commit(&out, err);
}

static bool count_written(const struct replay_args *args, const struct rtl_table *table,
                          const char *input, size_t *count, struct rtl_error *err)
{
    for (size_t i = 0; i < args->chosen.count; i++) {
        size_t row = 0;
        while (row < rtl_table_rows(table) && !names_row(args->chosen.items[i], table, row))
            row++;
        if (row == rtl_table_rows(table))
            return rtl_fail(err, "%s: --op %.80s is not in the list; see it with no options", input,
                            args->chosen.items[i]);
    }
    *count = 0;
    for (size_t row = 0; row < rtl_table_rows(table); row++)
        *count += is_written(args, table, row);
    return *count || rtl_fail(err,
                              "%s: has no arguments for that; record with "
                              "torch.profiler.profile(record_shapes=True)",
                              input);
}

static bool write_all(const struct replay_args *args, const struct rtl_table *table,
                      const char *input, struct rtl_error *err)
{
    char *folder = args->folder ? strdup(args->folder) : cli_path_beside(input, "_replay");
    char path[PATH_MAX];
    const size_t rows = rtl_table_rows(table);
    size_t count = 0;
    bool ok = (folder || rtl_fail_memory(err)) && count_written(args, table, input, &count, err);
    /* In a folder that was named, all are checked before the first is written. */
    for (size_t row = 0; ok && args->folder && row <= rows; row++)
        ok = (row < rows && !is_written(args, table, row)) ||
             name_file(args, table, row, folder, path, err);
    ok = ok && rtl_make_folder(folder, err);
    for (size_t row = 0; ok && row < rows; row++)
        ok = !is_written(args, table, row) || (name_file(args, table, row, folder, path, err) &&
                                               write_script(table, row, path, input, err));
    ok = ok && name_file(args, table, rows, folder, path, err) &&
         write_arguments(args, table, path, input, err) &&
         (!args->json || write_arguments(args, table, "-", input, err));
    if (ok && args->all && count < rtl_table_rows(table))
        cli_say("%zu operators are left out, since their arguments are not on record",
                rtl_table_rows(table) - count);
    if (ok)
        cli_say("wrote %zu script%s and %s to %s", count, count == 1 ? "" : "s", basename(path),
                folder);
    free(folder);
    return ok;
}

static bool replay(const struct replay_args *args, struct rtl_trace *trace, struct rtl_book *book,
                   struct rtl_error *err)
{
    const char *input = trace->path;
    if (!rtl_report_run(&rtl_report_replay, trace, &args->sheets, book, err))
        return false;
    struct rtl_table *table = rtl_book_table(book, "operators");
    if (args->all || args->chosen.count)
        return write_all(args, table, input, err);
    if (!args->json)
        rtl_table_remove_column(table, "replay_ir");
    return cli_write_book(book, &(struct cli_book_args){.json = args->json},
                          &(struct cli_book_source){&input, 1, basename(input), NULL, trace}, err);
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct replay_args *args = call->args;
    if (args->folder && !args->all && !args->chosen.count) {
        rtl_error_set(err, "-o: say what to write, with --op or --all");
        return CLI_USAGE;
    }
    cli_say_if_force_is_idle(args->force, args->folder);
    struct rtl_trace *trace;
    struct rtl_book book = {0};
    int status = cli_open_trace_without(call->operands[0],
                                        rtl_report_unwanted(&rtl_report_replay, &args->sheets),
                                        &args->selection, &trace, err);
    if (status == CLI_DONE && !replay(args, trace, &book, err))
        status = CLI_FAILED;
    rtl_book_free(&book);
    rtl_trace_destroy(trace);
    return status;
}

const struct cli_command cli_replay = {
    .name = "replay",
    .operands = "TRACE",
    .least_operands = 1,
    .most_operands = 1,
    .help = "list a trace's operators, or write PyTorch scripts that run and time them alone",
    .groups = {CLI_GROUP(options, 0),
               CLI_GROUP(cli_selection_options, offsetof(struct replay_args, selection))},
    .more_groups = rtl_report_replay.options,
    .args_size = sizeof(struct replay_args),
    .run = run,
};
