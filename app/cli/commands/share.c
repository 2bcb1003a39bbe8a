#include "cli/command.h"

static const Option SHARE_OPTIONS[] = {
    {"output", "FILE", "The new workbench, which must not exist yet", .letter = 'o',
     OPTION_PATH(AssayShareOptions, output)},
    {"with-values", NULL, "Include common values, minimums, maximums and other statistics",
     OPTION_FLAG(AssayShareOptions, with_values)},
    {"with-rows", NULL, "Include the values and all rows, with nothing masked",
     OPTION_FLAG(AssayShareOptions, with_rows)},
    {"show-personal", NULL, "With --with-values, do not mask personal data",
     OPTION_FLAG(AssayShareOptions, show_personal)},
    {0},
};

static AssayVerdict run(Call *call, GError **error)
{
    AssayShareOptions *options = call->options;
    options->datasets = call->arguments;
    AssayShared shared = {0};
    AssayVerdict verdict = assay_share(call->session, options, &shared, error);
    if (verdict == ASSAY_OK)
        terminal_line(output_begin(&call->output), STYLE_PLAIN,
                      "Wrote %s: the profiles and findings of %s snapshot%s, with %s. It holds %s.",
                      options->output, COUNT_TEXT(shared.snapshot_count),
                      plural(shared.snapshot_count), options->with_rows ? "all rows" : "no rows",
                      shared.contents);
    g_free(shared.contents);
    return verdict;
}

const Command SHARE_COMMAND = {
    .name = "share",
    .usage = "DATASET... -o FILE",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    COMMAND_OPTIONS(AssayShareOptions, SHARE_OPTIONS),
    .summary = "Copy profiles and findings to a new workbench, without the data",
    .details = "By default the copy has names, types, counts and the results of checks, but no\n"
               "value of the data. A plain name means all of the dataset's snapshots.",
    .examples = "assay share orders -o for-review.db\n"
                "assay share orders@1 --with-values -o with-values.db",
    .run = run,
};
