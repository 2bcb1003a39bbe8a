#include "cli/command.h"

static const Option ANNOTATE_OPTIONS[] = {
    {"personal", NULL, "Mark the column as personal data",
     OPTION_FLAG(AssayAnnotateOptions, personal)},
    {"not-personal", NULL, "Mark the column as not personal, whatever assay detected",
     OPTION_FLAG(AssayAnnotateOptions, not_personal)},
    {"forget", NULL, "Remove the column's mark; without a column, remove all marks",
     OPTION_FLAG(AssayAnnotateOptions, forget)},
    {0},
};

static AssayVerdict run(Call *call, GError **error)
{
    AssayAnnotateOptions *options = call->options;
    options->dataset = call->arguments[0];
    options->column = call->arguments[1];
    g_autoptr(AssayRows) columns = NULL;
    AssayVerdict verdict = assay_annotate(call->session, options, &columns, error);
    if (columns)
        print_rows(&call->output, columns);
    return verdict;
}

const Command ANNOTATE_COMMAND = {
    .name = "annotate",
    .usage = "DATASET [COLUMN]",
    .min_arguments = 1,
    .max_arguments = 2,
    COMMAND_OPTIONS(AssayAnnotateOptions, ANNOTATE_OPTIONS),
    .call_options = OUTPUT_OPTIONS,
    .summary = "Say whether a column holds personal data",
    .details = "Reports and exports mask the columns in which assay detects personal data. Use\n"
               "this to correct it, for all snapshots of the dataset. Without an option, it\n"
               "lists the columns and what is masked in each.",
    .examples = "assay annotate orders\n"
                "assay annotate orders zip --personal\n"
                "assay annotate orders zip --forget",
    .run = run,
};
