/* book: the outputs of every command whose result is sheets. */
#ifndef RTL_CLI_BOOK_H
#define RTL_CLI_BOOK_H

#include "command.h"
#include "model/table.h"

struct cli_book_args {
    const char *output, *xlsx_path, *csv_folder, *markdown_path;
    bool write_markdown, json, force;
};

extern const struct cli_option cli_book_options[7];

bool cli_book_args_check(const struct cli_book_args *args, struct rtl_error *err);

/* Before the work: fails if an output that was named must not be replaced. */
bool cli_book_check_targets(const struct cli_book_args *args, const char *input,
                            struct rtl_error *err);

bool cli_book_wants_charts(const struct cli_book_args *args);
bool cli_book_has_output(const struct cli_book_args *args);

struct cli_book_source {
    const char *const *inputs; /* at least one; none is overwritten */
    size_t input_count;
    const char *title;
    const char *default_workbook;  /* if no output is named; NULL prints the book in brief */
    const struct rtl_trace *trace; /* whose flaws to warn of; may be NULL */
};

/* Writes the outputs, and then says the book's remarks and what was written. */
bool cli_write_book(const struct rtl_book *book, const struct cli_book_args *args,
                    const struct cli_book_source *source, struct rtl_error *err);

#endif
