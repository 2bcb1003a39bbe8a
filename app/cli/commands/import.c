#include "cli/loading.h"
#include "cli/server.h"

static ExitCode run(Call *call, GError **error)
{
    if (command_line_get(call->line, "dry-run"))
        return server_dry_run(call, NULL, error);
    g_auto(Loaded) loaded = {0};
    return load_arguments(call, call->arguments, LOAD_TO_KEEP, &loaded, error);
}

const Command IMPORT_COMMAND = {
    .name = "import",
    .usage = "SOURCE...",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_SOURCE | OPTIONS_DRY_RUN | OPTIONS_READING,
    .summary = "Snapshot files or servers without profiling them",
    .details =
        "The columns get their types, so the rows can be queried at once. A command\n"
        "that needs the profile makes it. A file of results from SSIS's Data Profiling Task\n"
        "becomes profiles without rows.",
    .examples = "assay import orders.csv --label before-fix\n"
                "assay import extracts --as sales\n"
                "cat orders.csv | assay import - --as orders",
    .run = run,
};
