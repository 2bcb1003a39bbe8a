#include "api/maintenance.h"
#include "cli/command.h"

static ExitCode run(Call *call, GError **error)
{
    g_autoptr(GPtrArray) loads = call_open_workbench(call, false, error)
                                     ? housekeeping_accept(call->session, call->arguments, error)
                                     : NULL;
    for (guint i = 0; loads && i < loads->len; i++)
        terminal_line(&call->output.terminal, STYLE_PLAIN,
                      "Accepted %s; later loads may be compared with it.",
                      ((const Snapshot *)loads->pdata[i])->title);
    return loads ? EXIT_DONE : EXIT_FAILED;
}

const Command ACCEPT_COMMAND = {
    .name = "accept",
    .usage = "DATASET...",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .summary = "Let a load that failed its check serve as a baseline",
    .details = "Rules compare a load with the last earlier one that has not failed, or has\n"
               "been accepted since. A plain name stands for the latest load.",
    .examples = "assay accept orders\n"
                "assay accept orders@1",
    .run = run,
};
