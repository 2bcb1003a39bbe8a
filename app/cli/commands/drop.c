#include "api/maintenance.h"
#include "cli/command.h"

static ExitCode run(Call *call, GError **error)
{
    g_autoptr(Rows) dropped = call_open_workbench(call, false, error)
                                  ? housekeeping_drop(call->session, call->arguments, error)
                                  : NULL;
    if (!dropped)
        return EXIT_FAILED;
    for (guint i = 0; i < dropped->count; i++)
        terminal_line(&call->output.terminal, STYLE_PLAIN, "Dropped %s@%s.",
                      row_string((Row){dropped, i}, "name"),
                      row_string((Row){dropped, i}, "version"));
    return EXIT_DONE;
}

const Command DROP_COMMAND = {
    .name = "drop",
    .usage = "DATASET...",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .summary = "Remove a dataset, or one load, with its profile",
    .details = "A plain name stands for all of a dataset's loads. The file shrinks.",
    .examples = "assay drop orders@1\n"
                "assay drop orders",
    .run = run,
};
