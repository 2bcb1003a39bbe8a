#include "api/publish.h"
#include "api/export.h"
#include "api/server.h"
#include "cli/command.h"

static bool check_usage(const Call *call, const Address *address, const RowsRequest *request,
                        GError **error)
{
    bool sends_rows = request->reference || request->query;
    if (!address->database)
        return fail(error, "the address must name a database.");
    if (!sends_rows && (address->table || request->truncates || request->may_repeat))
        return fail(error,
                    "a table, --truncate and --again are for rows, which --from or --query names.");
    if (sends_rows &&
        (!address->table || call->arguments[1] || (request->reference && request->query)))
        return fail(
            error,
            "rows go from one --from DATASET or --query SQL into the table that the address names.");
    if (!export_check_masking(command_line_get(call->line, "redact"),
                              command_line_get(call->line, "show-personal"), error))
        return false;
    return !sends_rows || !command_line_get(call->line, "redact") ||
           fail(error, "--redact is for results. Rows are nothing but values.");
}

static ExitCode run(Call *call, GError **error)
{
    const CommandLine *line = call->line;
    RowsRequest request = {command_line_get(line, "from"), command_line_get(line, "query"),
                           command_line_get(line, "truncate"), command_line_get(line, "again")};
    if (!is_address(call->arguments[0])) {
        error_set(error,
                  "publish takes an address first, like mssql://USER@HOST/DATABASE or env:NAME.");
        return EXIT_FAILED;
    }
    AssayLoginOptions login = {0};
    command_line_apply(line, LOGIN_OPTIONS, &login, NULL);
    g_autoptr(Address) address = server_read_address(call->assay, call->arguments[0], &login,
                                                     command_line_get(line, "table"), error);
    if (!address || !check_usage(call, address, &request, error) ||
        !call_open_workbench(call, false, error))
        return EXIT_FAILED;
    guint64 count = 0;
    if (!(address->table ? publish_rows(call->session, address, &request, &count, error)
                         : publish_results(call->session, address, call->arguments + 1,
                                           command_line_get(line, "redact"),
                                           command_line_get(line, "show-personal"), &count, error)))
        return EXIT_FAILED;
    g_autofree char *url =
        address_url(address, address->database,
                    address->table && !address->schema ? "dbo" : address->schema, address->table);
    progress_bar_erase(&call->bar);
    terminal_line(&call->output.terminal, STYLE_PLAIN, "Published %s%s %s%s to %s.",
                  address->table ? "" : "the results of ", COUNT_TEXT(count),
                  address->table ? "row" : "load", plural(count), url);
    return EXIT_DONE;
}

const Command PUBLISH_COMMAND = {
    .name = "publish",
    .usage = "ADDRESS [DATASET...]",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_PUBLISH | OPTIONS_EXPORT | OPTIONS_QUERY | OPTIONS_TABLE | OPTIONS_LOGIN |
               OPTIONS_PERSONAL,
    .summary = "Write results or rows to SQL Server",
    .details =
        "Results go into tables named assay_*; with no dataset, those of every latest load.\n"
        "They mask personal data. With --from or --query, rows go unmasked into the table\n"
        "that the address names.",
    .examples = "assay publish mssql://etl@db1/quality orders --redact\n"
                "assay publish mssql://etl@db1/staging/dbo.orders --from orders --truncate",
    .run = run,
};
