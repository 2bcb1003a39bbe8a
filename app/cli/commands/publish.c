#include "api/source_options.h"
#include "cli/command.h"
#include "cli/print/outcomes.h"

static const Option PUBLISH_OPTIONS[] = {
    {"redact", NULL, "Leave every value of the data out of the results",
     OPTION_FLAG(AssayPublishOptions, redact)},
    {"show-personal", NULL, "Do not mask personal data in the results",
     OPTION_FLAG(AssayPublishOptions, show_personal)},
    {"from", "DATASET", "Publish this snapshot's rows, and not results",
     OPTION_TEXT(AssayPublishOptions, from)},
    {"query", "SQL", "Publish the rows of this query on the workbench",
     OPTION_TEXT(AssayPublishOptions, query)},
    {"table", "NAME", "The table for the rows, if the address names none",
     OPTION_TEXT(AssayPublishOptions, table)},
    {"truncate", NULL, "Replace the table's rows, and do not append",
     OPTION_FLAG(AssayPublishOptions, truncate)},
    {"again", NULL, "Append the rows even if they were appended before",
     OPTION_FLAG(AssayPublishOptions, again)},
    {OPTION_INCLUDE(AssayPublishOptions, login, LOGIN_OPTIONS), .section = SECTION_SERVER},
    {0},
};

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
