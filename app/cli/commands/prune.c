#include "cli/command.h"
#include "cli/print/outcomes.h"

static AssayVerdict run(Call *call, GError **error)
{
    AssayPruneOptions *options = call->options;
    options->datasets = call->arguments;
    g_auto(GStrv) titles = NULL;
    AssayVerdict verdict = assay_prune(call->session, options, &titles, error);
    if (titles)
        outcome_print_pruned(&call->output, titles);
    return verdict;
}

const Command PRUNE_COMMAND = {
    .name = "prune",
    .usage = "--keep N [DATASET...]",
    .max_arguments = G_MAXUINT,
    COMMAND_OPTIONS(AssayPruneOptions, PRUNE_OPTIONS),
    .summary = "Remove the rows of old snapshots, and keep their profiles",
    .details = "With no dataset named, it prunes them all. The workbench file shrinks. Unless N\n"
               "is 0, the last snapshot that has not failed a check keeps its rows too, because\n"
               "the next one is compared with it.",
    .examples = "assay prune --keep 2\n"
                "assay prune --keep 0 orders",
    .run = run,
};
