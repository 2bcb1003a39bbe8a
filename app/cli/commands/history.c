#include "cli/command.h"
#include "cli/print/trends.h"

static AssayVerdict run(Call *call, GError **error)
{
    AssayHistoryOptions options = {call->arguments[0], call->arguments[1]};
    AssayHistoryListener as_table = {&call->output, .on_history = trends_print};
    AssayHistoryListener as_records = {.records = PRINT_RECORDS(&call->output)};
    return assay_history(call->session, &options,
                         call->output.format == FORMAT_TABLE ? &as_table : &as_records, error);
}

const Command HISTORY_COMMAND = {
    .name = "history",
    .usage = "DATASET [COLUMN]",
    .min_arguments = 1,
    .max_arguments = 2,
    .call_options = OUTPUT_OPTIONS,
    .summary = "Show each statistic over all snapshots, and mark unusual values",
    .details = "Without a column, it shows the table's statistics and a few for each column. A\n"
               "table has a small chart for each statistic. The other formats list every value.",
    .examples = "assay history orders\n"
                "assay history orders total --format csv",
    .run = run,
};
