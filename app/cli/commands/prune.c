#include "api/maintenance.h"
#include "cli/command.h"

typedef struct {
    OptionalCount keep;
} PruneOptions;

static const Option PRUNE_OPTIONS[] = {
    {"keep", "N", "How many of each dataset's latest snapshots keep their rows",
     OPTION_INTEGER(PruneOptions, keep, 0, G_MAXINT32)},
    {0},
};

static ExitCode run(Call *call, GError **error)
{
    const PruneOptions *options = call->options;
    guint64 keep = options->keep.value;
    if (!options->keep.is_set) {
        error_set(error,
                  "prune needs --keep N: how many of each dataset's latest loads keep their rows.");
        return EXIT_FAILED;
    }
    g_autoptr(Rows) pruned = call_open_workbench(call, false, error)
                                 ? housekeeping_prune(call->session, call->arguments, keep, error)
                                 : NULL;
    if (!pruned)
        return EXIT_FAILED;
    progress_bar_erase(&call->bar);
    for (guint i = 0; i < pruned->count; i++)
        terminal_line(&call->output.terminal, STYLE_PLAIN, "Pruned %s@%s; its profile stays.",
                      row_string((Row){pruned, i}, "name"),
                      row_string((Row){pruned, i}, "version"));
    if (!pruned->count)
        session_notice(call->session, "there was nothing to prune.");
    return EXIT_DONE;
}

const Command PRUNE_COMMAND = {
    .name = "prune",
    .usage = "--keep N [DATASET...]",
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_PRUNE,
    COMMAND_OPTIONS(PruneOptions, PRUNE_OPTIONS),
    .summary = "Remove the rows of old loads, and keep their profiles",
    .details = "Without a name, it goes through all datasets. The file shrinks. Unless N is 0,\n"
               "the last good load keeps its rows too, since the next one is compared with it.",
    .examples = "assay prune --keep 2\n"
                "assay prune --keep 0 orders",
    .run = run,
};
