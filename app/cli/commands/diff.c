#include "api/source_options.h"
#include "cli/command.h"
#include "cli/print/changes.h"

static const Option DIFF_OPTIONS[] = {
    {"threshold", "KIND=X", "The smallest change that matters, like nulls=5%; repeatable",
     OPTION_LIST(AssayDiffOptions, threshold)},
    {"ignore", "A,B", "Do not compare these columns", OPTION_LIST(AssayDiffOptions, ignore)},
    {"all", NULL, "List the minor changes too", OPTION_FLAG(AssayDiffOptions, all)},
    {"key", "A,B|auto", "Compare the rows too, paired by these columns",
     OPTION_TEXT(AssayDiffOptions, key)},
    {"tolerance", "X", "How far numbers in a row may differ, like 0.01 or 1%",
     OPTION_TEXT(AssayDiffOptions, tolerance)},
    {"changed-rows", "FILE", "Save every differing row, as CSV",
     OPTION_PATH(AssayDiffOptions, changed_rows)},
    {"output", "FILE", "Write the changes as an HTML page too; also -o FILE", .letter = 'o',
     OPTION_PATH(AssayDiffOptions, output)},
    {"open", NULL, "Show the page in the browser", OPTION_FLAG(AssayDiffOptions, open)},
    {"redact", NULL, "Write only the page, with no value of the data",
     OPTION_FLAG(AssayDiffOptions, redact)},
    {"show-personal", NULL, "Do not mask personal data in the page",
     OPTION_FLAG(AssayDiffOptions, show_personal)},
    {OPTION_INCLUDE(AssayDiffOptions, source, NO_ROWS_OPTION)},
    {OPTION_INCLUDE(AssayDiffOptions, source, SOURCE_OPTIONS)},
    {0},
};

static AssayVerdict run(Call *call, GError **error)
{
    AssayDiffOptions *options = call->options;
    options->arguments = call->arguments;
    options->raw = call->output.is_raw;
    AssayDiffListener listener = changes_listener(&call->output, options->all);
    return assay_diff(call->session, options, &listener, error);
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .usage = "[[OLD] NEW]",
    .max_arguments = 2,
    COMMAND_OPTIONS(AssayDiffOptions, DIFF_OPTIONS),
    .call_options = OUTPUT_OPTIONS,
    .summary = "Tell what changed between two snapshots, and whether it matters",
    .details = "OLD and NEW may each be a snapshot, a dataset or a source. NEW alone is compared\n"
               "with its baseline. With nothing named, every dataset is compared with its own.",
    .examples = "assay diff orders -o changes.html\n"
                "assay diff orders@1 orders.csv --all --threshold nulls=5% --ignore note\n"
                "assay diff orders --key order_id --tolerance 0.01 --changed-rows changed.csv",
    .run = run,
};
