#include "cli/command.h"

static AssayVerdict run(Call *call, GError **error)
{
    g_auto(GStrv) titles = NULL;
    AssayVerdict verdict =
        assay_accept(call->session, &(AssayAcceptOptions){call->arguments}, &titles, error);
    for (int i = 0; titles && titles[i]; i++)
        terminal_line(output_begin(&call->output), STYLE_PLAIN,
                      "Accepted %s; later snapshots may be compared with it.", titles[i]);
    return verdict;
}

const Command ACCEPT_COMMAND = {
    .name = "accept",
    .usage = "DATASET...",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .summary = "Let a snapshot that failed its check serve as a baseline",
    .details = "A new snapshot is compared with its baseline, which is the last earlier one that\n"
               "has not failed a check. Accept a failed snapshot if its change was intended.\n"
               "A plain name means the dataset's latest snapshot.",
    .examples = "assay accept orders\n"
                "assay accept orders@1",
    .run = run,
};
