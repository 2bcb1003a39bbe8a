#include "api/discover.h"
#include "cli/loading.h"
#include "cli/print/answers.h"
#include "cli/print/discovery.h"
#include "cli/server.h"
#include "store/reports.h"

static bool read_search(const Call *call, AssaySearchOptions *scope, GError **error)
{
    g_auto(GStrv) given = command_line_select(call->line, OPTIONS_SEARCH);
    bool discovers = command_line_get(call->line, "all");
    if (given[0] && !discovers)
        return fail(error, "--%.*s needs --all.", (int)strcspn(given[0], "="), given[0]);
    if ((discovers || command_line_get(call->line, "request")) &&
        command_line_get(call->line, "no-rows"))
        return fail(
            error,
            "--%s needs the rows, so it cannot go with --no-rows.\n  assay prune --keep 0 removes them afterwards.",
            discovers ? "all" : "request");
    return command_line_apply(call->line, SEARCH_OPTIONS, scope, error);
}

static void print_columns(const Call *call, const GPtrArray *snapshots)
{
    g_autofree char *ids = snapshot_ids(snapshots);
    g_autoptr(Rows) columns = report_columns_of(&call->session->workbench->sql, ids);
    print_rows(&call->output, columns);
}

static ExitCode run(Call *call, GError **error)
{
    AssaySearchOptions scope = {0};
    bool has_requests = command_line_get(call->line, "request");
    g_autoptr(Requests) requests =
        read_search(call, &scope, error) && has_requests ? answers_prepare(call, error) : NULL;
    if (*error)
        return EXIT_FAILED;
    g_auto(GStrv) asked = requests ? requests_list_tables(requests) : NULL;
    if (command_line_get(call->line, "dry-run"))
        return server_dry_run(call, asked, error);
    g_auto(Loaded) loaded = {.asked_tables = asked};
    ExitCode code = load_arguments(call, call->arguments, requests ? LOAD_TO_USE : LOAD_TO_PROFILE,
                                   &loaded, error);
    const GPtrArray *snapshots = loaded.snapshots;
    if (*error || (!snapshots->len && (!requests || code == EXIT_FAILED)))
        return code;
    ExitCode answered = requests ? answers_run(call, requests, snapshots, error) : EXIT_DONE;
    if (*error)
        return EXIT_FAILED;
    if (!requests && call->output.format != FORMAT_TABLE)
        print_columns(call, snapshots);
    if (command_line_get(call->line, "all")) {
        fputs(call->output.format == FORMAT_TABLE ? "\n" : "", call->output.terminal.stream);
        if (!discover_snapshots(
                call->assay, snapshots, &scope,
                call->output.format == FORMAT_TABLE ? PRINT_DISCOVERIES(&call->output) : NULL,
                error))
            return EXIT_FAILED;
    }
    ExitCode concluded = call_conclude(call, error);
    return MAX(MAX(code, answered), concluded);
}

const Command PROFILE_COMMAND = {
    .name = "profile",
    .usage = "SOURCE|DATASET...",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_PROFILE | OPTIONS_REQUEST | OPTIONS_WARNINGS | OPTIONS_ALL | OPTIONS_SEARCH |
               OPTIONS_SOURCE | OPTIONS_DRY_RUN | OPTIONS_READING | OPTIONS_OUTPUT,
    .summary = "Snapshot and profile files or servers, or profile a stored snapshot",
    .details =
        "A source is a file, a folder, a server's address, or - for standard input. Each load\n"
        "becomes the next version of a dataset that is named after the file or table.",
    .examples = "assay profile orders.csv\n"
                "assay profile orders.csv --no-rows --format json\n"
                "assay profile legacy.txt --encoding windows-1252 --date-order dmy\n"
                "assay profile mssql://etl@db1/sales --exclude 'staging.*'\n"
                "assay profile orders@1 --type customer=text",
    .run = run,
};
