#include "report_job.h"

int cli_run_report(struct cli_report_job *job, struct rtl_error *err)
{
    const struct cli_book_args *outputs = &job->args.outputs;
    struct rtl_report_options *options = &job->args.sheets;
    /* The charts are of one trace. */
    options->charts = options->collectives.charts =
        cli_book_wants_charts(outputs) && job->report != &rtl_report_diff;
    options->pytorch.selection = &job->args.selection;
    if (!cli_book_check_targets(outputs, job->input, err))
        return CLI_FAILED;
    struct rtl_trace *trace;
    struct rtl_book book = {0};
    int status = cli_open_trace_without(job->input, rtl_report_unwanted(job->report, options),
                                        &job->args.selection, &trace, err);
    const char *inputs[] = {job->input, options->pytorch.comparison_path};
    const struct cli_book_source source = {inputs, inputs[1] ? 2 : 1, job->title,
                                           job->default_workbook, trace};
    if (status == CLI_DONE && !(rtl_report_run(job->report, trace, options, &book, err) &&
                                (job->print && !cli_book_has_output(outputs)
                                     ? job->print(&book, err)
                                     : cli_write_book(&book, outputs, &source, err))))
        status = CLI_FAILED;
    rtl_book_free(&book);
    rtl_trace_destroy(trace);
    return status;
}
