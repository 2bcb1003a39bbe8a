#include "cli/command.h"
#include "cli/print/outcomes.h"

static AssayVerdict run(Call *call, GError **error)
{
    AssayPublishOptions *options = call->options;
    options->address = call->arguments[0];
    options->datasets = call->arguments + 1;
    AssayPublished published = {0};
    AssayVerdict verdict = assay_publish(call->session, options, &published, error);
    if (verdict == ASSAY_OK)
        outcome_print_published(&call->output, &published);
    g_free(published.url);
    return verdict;
}

const Command PUBLISH_COMMAND = {
    .name = "publish",
    .usage = "ADDRESS [DATASET...]",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    COMMAND_OPTIONS(AssayPublishOptions, PUBLISH_OPTIONS),
    .summary = "Write results or rows to SQL Server",
    .details = "It writes profiles and findings to tables named assay_*, with personal\n"
               "data masked. With no dataset named, it takes the latest snapshot of each. With\n"
               "--from or --query, it writes rows, unmasked, to the table in the address.",
    .examples = "assay publish mssql://etl@db1/quality orders --redact\n"
                "assay publish mssql://etl@db1/staging/dbo.orders --from orders --truncate",
    .run = run,
};
