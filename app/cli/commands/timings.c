#include "api/timings.h"

#include "base/name.h"
#include "cli/loading.h"
#include "cli/print/task_times.h"
#include "cli/server.h"

enum {
    USUAL_OVER_SECONDS = 20 * 60,
};

/* Like 20, which is minutes, or 90s, 1.5h, 1h30m or 0:20:00. */
static bool parse_duration(const char *text, double *seconds, GError **error)
{
    static const double units[] = {3600, 60, 1, 3600, 60, 1, 60};
    g_autoptr(GRegex) form = g_regex_new(
        "^(?=\\d)(?:(?:([0-9]+(?:\\.[0-9]+)?) ?h(?:ours?|rs?)? ?)?(?:((?1)) ?m(?:in(?:ute)?s?)? ?)?"
        "(?:((?1)) ?s(?:ec(?:ond)?s?)?)?|([0-9]+):([0-5][0-9]):([0-5][0-9])|((?1)))$",
        G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool is_valid = g_regex_match(form, text, 0, &match);
    *seconds = 0;
    for (int i = 0; is_valid && i < (int)G_N_ELEMENTS(units); i++) {
        g_autofree char *number = g_match_info_fetch(match, i + 1);
        *seconds += number ? g_ascii_strtod(number, NULL) * units[i] : 0;
    }
    return (is_valid && *seconds <= G_MAXINT32) ||
           fail(error, "--over %s: must be a count of minutes, or like 90s, 20m, 1.5h or 0:20:00.",
                text);
}

static bool refuse_options(const Call *call, OptionGroups groups, const char *why, GError **error)
{
    g_auto(GStrv) given = command_line_select(call->line, groups);
    return !given[0] ||
           fail(error, "--%.*s is for %s.", (int)strcspn(given[0], "="), given[0], why);
}

static Snapshot *load_file(Call *call, const IngestRequest *request, const char *path,
                           GError **error)
{
    Selection selection = {command_line_get(call->line, "sheet"),
                           command_line_get(call->line, "table"), NULL};
    g_autoptr(GPtrArray) items =
        catalog_list(call->session->budget, path, selection, workbench_is_file);
    const Item *log = NULL;
    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        if (!item->is_skipped && log) {
            error_set(
                error,
                "%s holds more than one file or table.\n"
                "  Name one, or pick it with --sheet or --table. Logs that are loaded one by one\n"
                "  with the same --as NAME are compared with each other.",
                path);
            return NULL;
        }
        log = item->is_skipped ? log : item;
    }
    return timings_from_file(call->session, request, log, error);
}

static Snapshot *load_server(Call *call, const IngestRequest *request, const char *argument,
                             GError **error)
{
    const char *query = command_line_get(call->line, "query");
    if (query && !request->as) {
        error_set(error, "--query needs --as NAME, to name the dataset.");
        return NULL;
    }
    g_autoptr(Address) address = server_read_address(call, argument, error);
    return address ? timings_from_server(call->session, request, address, query, error) : NULL;
}

static Snapshot *find_stored(Call *call, const char *reference, GError **error)
{
    Sql *sql = &call->session->workbench->sql;
    if (snapshot_names_dataset(sql, reference))
        return refuse_options(call, OPTIONS_SOURCE | OPTIONS_READING,
                              "reading a log, and a stored one is named", error)
                   ? snapshot_find(sql, reference, error)
                   : NULL;
    g_auto(GStrv) names = dataset_names(sql);
    g_autofree char *advice = name_advice(reference, (const char *const *)names);
    error_set(error, "%s: there is no such file, and no such dataset.%s", reference, advice);
    return NULL;
}

static Snapshot *find_log(Call *call, const char *argument, GError **error)
{
    const CommandLine *line = call->line;
    g_auto(GStrv) options = command_line_select(line, OPTIONS_READING);
    IngestRequest request = {command_line_get(line, "as"), command_line_get(line, "label"),
                             (const char *const *)options,
                             .forgets_options = command_line_get(line, "forget-options")};
    bool exists = g_str_equal(argument, "-") || g_file_test(argument, G_FILE_TEST_EXISTS);
    if (!exists && is_address(argument))
        return load_server(call, &request, argument, error);
    if (!refuse_options(call, OPTIONS_ABOUT_SERVERS, "a server, and none is named", error))
        return NULL;
    return exists || strchr(argument, G_DIR_SEPARATOR) ? load_file(call, &request, argument, error)
                                                       : find_stored(call, argument, error);
}

static bool print_times(Call *call, Sql *sql, const TimesView *view, GError **error)
{
    progress_bar_erase(&call->bar);
    if (call->output.format == FORMAT_TABLE) {
        task_times_print(&call->output.terminal, sql, view);
        return true;
    }
    g_autoptr(Cursor) runs = task_runs_cursor(sql, view->range, view->over_seconds, error);
    return runs && print_cursor(&call->output, runs, G_MAXUINT64, error);
}

static ExitCode run(Call *call, GError **error)
{
    const char *over = command_line_get(call->line, "over");
    TimesView view = {.over_seconds = USUAL_OVER_SECONDS,
                      .shows_all = command_line_get(call->line, "all")};
    if (over && !parse_duration(over, &view.over_seconds, error))
        return EXIT_FAILED;
    Sql *sql = call_open_workbench(call, true, error);
    g_autoptr(Snapshot) snapshot = sql ? find_log(call, call->arguments[0], error) : NULL;
    view.snapshot = snapshot;
    if (!snapshot ||
        !task_runs_find(sql, snapshot, command_line_get(call->line, "execution"), &view.range,
                        error) ||
        !print_times(call, sql, &view, error))
        return EXIT_FAILED;
    fflush(call->output.terminal.stream);
    ExitCode found = report_skipped_lines(call, snapshot, true) ? EXIT_DATA_PROBLEM : EXIT_DONE;
    if (found != EXIT_DONE)
        call_complain(call,
                      "%s: some records could not be read, so runs may be missing or incomplete.",
                      snapshot->title);
    ExitCode concluded = call_conclude(call, error);
    return MAX(found, concluded);
}

const Command TIMINGS_COMMAND = {
    .name = "timings",
    .usage = "LOG|DATASET",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = OPTIONS_TIMINGS | OPTIONS_NAMING | OPTIONS_TABLE | OPTIONS_QUERY | OPTIONS_LOGIN |
               OPTIONS_READING | OPTIONS_OUTPUT,
    .summary = "Find the slowest tasks of SSIS runs, from their log",
    .details =
        "Reads an export from Event Viewer or PowerShell, an SSIS text log, or sysssislog or\n"
        "SSISDB's statistics, as an extract or from the server. The events become a dataset,\n"
        "and their pairs assay_task_runs. assay report draws each execution's timeline.",
    .examples = "assay timings nightly.log --over 45m\n"
                "assay timings nightly --execution latest --format csv\n"
                "assay timings mssql://etl@db1/SSISDB",
    .run = run,
};
