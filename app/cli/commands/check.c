#include "api/check.h"
#include "api/output_file.h"
#include "cli/loading.h"
#include "cli/print/failed_rows.h"
#include "cli/print/findings.h"
#include "cli/print/profile_print.h"
#include "store/awaited_checks.h"
#include "store/reports.h"
#include "store/stored_profile.h"

typedef struct {
    Call *call;
    GString *finding_ids; /* so far, with commas between them */
    ExitCode exit_code;
} Checking;

static bool is_dry_run(const Call *call)
{
    return command_line_get(call->line, "dry-run");
}

static bool print_load(Checking *checking, guint64 snapshot_id, const char *finding_ids,
                       GError **error)
{
    Call *call = checking->call;
    Sql *sql = &call->session->workbench->sql;
    g_autoptr(Snapshot) snapshot = snapshot_by_id(sql, snapshot_id);
    if (!snapshot)
        return sql_check(sql, error);
    if (call->output.format == FORMAT_TABLE) {
        if (!findings_print(&call->output.terminal, sql, snapshot, finding_ids, error))
            return false;
        g_autoptr(Profile) profile =
            stored_profile_load(call->session, snapshot, (ProfileSelection){.parts = WITH_METRICS});
        profile_print_metrics(&call->output.terminal, profile);
    }
    if (!is_dry_run(call) && snapshot_has_check_status(sql, snapshot, CHECK_STATUS_FAILED))
        session_notice(call->session,
                       "%s has failed a check, so it is no baseline until: assay accept %s",
                       snapshot->title, snapshot->title);
    return true;
}

static bool run_round(Checking *checking, Check *check, GError **error)
{
    g_autoptr(RuleResults) results = rule_results_new();
    if (!check_round(check, results, error))
        return false;
    progress_bar_erase(&checking->call->bar);
    g_autoptr(GString) ids = g_string_new("0");
    for (guint i = 0; i < results->finding_ids->len; i++)
        g_string_append_printf(ids, ",%" G_GUINT64_FORMAT,
                               g_array_index(results->finding_ids, guint64, i));
    g_string_append_printf(checking->finding_ids, ",%s", ids->str);
    for (guint i = 0; i < results->snapshot_ids->len; i++)
        if (!print_load(checking, g_array_index(results->snapshot_ids, guint64, i), ids->str,
                        error))
            return false;
    for (guint i = 0; i < results->problems->len; i++) {
        call_complain(checking->call, "%s", (char *)results->problems->pdata[i]);
        checking->exit_code = EXIT_FAILED;
    }
    return true;
}

static bool save_failed_rows(const Checking *checking, const char *path, GError **error)
{
    Call *call = checking->call;
    if (sql_run(
            &call->session->workbench->sql,
            "SELECT count(*) FROM assay_finding WHERE id IN (SELECT value FROM json_each('[' || ? || ']'))"
            " AND NOT passed AND failed_count AND coalesce(query, failing_rows) IS NULL",
            SQL_VALUES(sql_string(checking->finding_ids))))
        call_complain(call, "%s lacks some failing rows, since a load's rows are not kept.", path);
    g_autoptr(OutputFile) file =
        output_file_open(call->session, path, call->arguments, 0666, error);
    if (!file)
        return false;
    Output output = {terminal_open(file->stream),
                     g_str_has_suffix(path, ".json") ? FORMAT_JSON : FORMAT_CSV,
                     call->output.is_raw, NULL};
    if (!failed_rows_print(&output, &call->session->workbench->sql, checking->finding_ids->str,
                           error))
        return false;
    /* The file may be a pipe with a slow reader, and a dry run has its read lock until it closes.
     */
    if (is_dry_run(call))
        g_clear_pointer(&call->session->workbench, workbench_close);
    return output_file_commit(file, error);
}

static ExitCode check_loads(Checking *checking, const char *const *files, const GPtrArray *targets,
                            GError **error)
{
    Call *call = checking->call;
    Sql *sql = &call->session->workbench->sql;
    g_auto(Check) check = check_begin(call->session, files, targets);
    do {
        if (!run_round(checking, &check, error))
            return EXIT_FAILED;
    } while (check.waiting->len);

    g_autoptr(Rows) findings = report_findings(sql, checking->finding_ids->str, 0);
    for (guint i = 0; i < findings->count; i++)
        if (!row_count((Row){findings, i}, "passed") &&
            text_equal(row_text((Row){findings, i}, "severity"), text_of("error")))
            checking->exit_code = MAX(checking->exit_code, EXIT_DATA_PROBLEM);
    if (call->output.format != FORMAT_TABLE)
        print_rows(&call->output, findings);
    const char *path = command_line_get(call->line, "failed-rows");
    return sql_check(sql, error) && (!path || save_failed_rows(checking, path, error))
               ? checking->exit_code
               : EXIT_FAILED;
}

static ExitCode run(Call *call, GError **error)
{
    const char *failed_rows = command_line_get(call->line, "failed-rows");
    if (failed_rows &&
        !output_file_check_kind(call->session, failed_rows, FAILED_ROWS_OPENINGS, error))
        return EXIT_FAILED;
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (const char *const *argument = call->arguments; *argument; argument++) {
        if (is_script_path(*argument) && !g_file_test(*argument, G_FILE_TEST_IS_REGULAR)) {
            error_set(error, "%s: there is no such rule file.", *argument);
            return EXIT_FAILED;
        }
        g_ptr_array_add(is_script_path(*argument) ? files : others, (char *)*argument);
    }
    if (!files->len)
        session_notice(call->session, "no rule file is named, so only the built-in rules run.");
    g_ptr_array_add(files, NULL);
    g_ptr_array_add(others, NULL);

    if (is_dry_run(call)) {
        if (!call_open_copy(call, others->pdata[0], error))
            return EXIT_FAILED;
        session_notice(call->session, "this is a dry run: nothing is stored in the workbench.");
    }

    g_autoptr(GArray) awaited = g_array_new(false, false, sizeof(AwaitedCheck));
    for (guint i = 0; files->pdata[i]; i++)
        g_array_append_vals(awaited, &(AwaitedCheck){files->pdata[i], NULL}, 1);
    g_auto(Loaded) loaded = {
        .ends_with_last_file = true, .next_action = NEXT_CHECK, .awaited_checks = awaited};
    g_autoptr(GString) finding_ids = g_string_new("0");
    Checking checking = {call, finding_ids, EXIT_DONE};
    checking.exit_code =
        load_arguments(call, (const char *const *)others->pdata,
                       files->pdata[0] ? LOAD_TO_CHECK : LOAD_TO_USE, &loaded, error);
    /* What was stored before is no stand-in for a source that could not be loaded. */
    if (*error || (checking.exit_code == EXIT_FAILED && !loaded.snapshots->len))
        return EXIT_FAILED;
    return check_loads(&checking, (const char *const *)files->pdata, loaded.snapshots, error);
}

const Command CHECK_COMMAND = {
    .name = "check",
    .usage = "[RULES.lua...] [SOURCE|DATASET...]",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .options = OPTIONS_CHECK | OPTIONS_SCRIPT | OPTIONS_PROFILE | OPTIONS_SOURCE | OPTIONS_READING |
               OPTIONS_OUTPUT,
    .summary = "Run rules on stored loads, or load a source and gate it",
    .details = "With no source or dataset named, the rules check the latest loads. Exits with 1\n"
               "if a rule of severity error fails; that load is then no baseline until accepted.",
    .examples = "assay suggest orders > orders.lua\n"
                "assay check orders.lua --dry-run\n"
                "assay check orders.lua orders.csv --failed-rows failed.csv\n"
                "assay check orders@1",
    .run = run,
};
