#include "cli/command.h"

static AssayVerdict run(Call *call, GError **error)
{
    g_auto(GStrv) titles = NULL;
    AssayVerdict verdict =
        assay_drop(call->session, &(AssayDropOptions){call->arguments}, &titles, error);
    for (int i = 0; titles && titles[i]; i++)
        terminal_line(output_begin(&call->output), STYLE_PLAIN, "Dropped %s.", titles[i]);
    return verdict;
}

const Command DROP_COMMAND = {
    .name = "drop",
    .usage = "DATASET...",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .summary = "Remove a dataset, or one snapshot, with its profile",
    .details = "A plain name means all of the dataset's snapshots, and orders@1 means one. The\n"
               "workbench file shrinks. To remove only the rows, use assay prune.",
    .examples = "assay drop orders@1\n"
                "assay drop orders",
    .run = run,
};
