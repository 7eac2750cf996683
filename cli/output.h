/* Writes a report's result where the user wants it, and says what goes with it. */
#ifndef RTL_CLI_OUTPUT_H
#define RTL_CLI_OUTPUT_H

#include "command.h"
#include "tables/tables.h"

struct cli_output_args {
    const char *output, *xlsx_path, *csv_folder, *markdown_path;
    bool write_markdown, markdown, json, force;
};

extern const struct rtl_option cli_output_option_rows[];

/* Fails for outputs that contradict each other. */
bool cli_output_args_check(struct cli_output_args *args, struct rtl_error *err);
/* Tells the request whether it needs charts, and how wide names may be. */
void cli_tell_outputs(const struct cli_output_args *args, struct rtl_request *request);
/* Before the work: fails if an output that was named must not be replaced. */
bool cli_check_outputs(const struct cli_output_args *args, const char *input,
                       struct rtl_error *err);

/* Writes the outputs, or the report's default one, and then says its remarks and what was written.
 */
bool cli_write_result(const struct rtl_request *request, const struct rtl_result *result,
                      const struct cli_output_args *args, struct rtl_error *err);

#endif
