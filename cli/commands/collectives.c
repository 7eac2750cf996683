#include "sheets/collectives/collectives.h"
#include "book.h"
#include "ranks.h"

#include <stdlib.h>

struct collectives_args {
    struct rtl_collective_options sheets;
    struct cli_rank_args ranks;
    struct cli_book_args outputs;
    struct cli_selection selection;
};

#define FIELD(name) offsetof(struct collectives_args, name)

static bool report(const struct cli_call *call, struct cli_ranks *ranks, struct rtl_error *err)
{
    const struct collectives_args *args = call->args;
    struct rtl_collective_options sheets = args->sheets;
    struct rtl_book book = {0};
    sheets.charts = cli_book_wants_charts(&args->outputs);
    char *workbook = cli_path_among_ranks(ranks, "nccl_analysis_report.xlsx");
    const struct cli_book_source source = {ranks->paths.items, ranks->paths.count, "Collectives",
                                           workbook, NULL};
    bool ok = (workbook || rtl_fail_memory(err)) &&
              cli_book_check_targets(&args->outputs, NULL, err) &&
              cli_read_ranks(ranks, &args->ranks, &args->selection, err) &&
              rtl_add_collective_sheets(&ranks->job, &sheets, call->compat, &book, err) &&
              cli_write_book(&book, &args->outputs, &source, err);
    rtl_book_free(&book);
    free(workbook);
    return ok;
}

static int run(const struct cli_call *call, struct rtl_error *err)
{
    const struct collectives_args *args = call->args;
    if (!cli_book_args_check(&args->outputs, err) || !cli_selection_check(&args->selection, err) ||
        !rtl_collective_options_check(&args->sheets, err))
        return CLI_USAGE;
    struct cli_ranks ranks = {0};
    int status = cli_find_ranks(&ranks, call, &args->ranks, args->sheets.world_size, err);
    if (status == CLI_DONE && !report(call, &ranks, err))
        status = CLI_FAILED;
    cli_ranks_free(&ranks);
    return status;
}

const struct cli_command cli_report_collectives = {
    .name = "report collectives",
    .compat_name = "TraceLens_generate_multi_rank_collective_report_pytorch",
    .operands = "TRACE...",
    .most_operands = CLI_ANY_NUMBER,
    .help = "report the latency, bandwidth and skew of collectives, and the rank that is late",
    .details = "It takes a trace for each rank, a folder of them, or one trace with several ranks.",
    .groups = {CLI_GROUP(cli_rank_options, FIELD(ranks)),
               CLI_GROUP(cli_collective_options, FIELD(sheets)),
               CLI_GROUP(cli_book_options, FIELD(outputs)),
               CLI_GROUP(cli_selection_options, FIELD(selection))},
    .args_size = sizeof(struct collectives_args),
    .run = run,
};
