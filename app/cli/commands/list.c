#include "cli/command.h"
#include "cli/print/snapshot_list.h"

static AssayVerdict run(Call *call, GError **error)
{
    g_autoptr(AssayRows) snapshots = NULL;
    AssayVerdict verdict =
        assay_list(call->session, &(AssayListOptions){call->arguments[0]}, &snapshots, error);
    if (snapshots)
        snapshot_list_print(&call->output, snapshots);
    return verdict;
}

const Command LIST_COMMAND = {
    .name = "list",
    .usage = "[DATASET]",
    .max_arguments = 1,
    .call_options = OUTPUT_OPTIONS,
    .summary = "List the snapshots that the workbench holds",
    .details = "Each load of a source is stored as a snapshot, such as orders@3. Name a dataset\n"
               "to list only its snapshots.",
    .examples = "assay list\n"
                "assay list orders --format json",
    .run = run,
};
