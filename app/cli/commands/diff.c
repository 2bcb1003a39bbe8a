#include "api/export.h"
#include "api/output_file.h"
#include "base/id_list.h"
#include "cli/loading.h"
#include "cli/print/changes.h"
#include "cli/print/row_changes.h"
#include "store/changes.h"
#include "store/load/dataset_names.h"
#include "store/load/profiling.h"

typedef struct {
    Call *call;
    Sql *sql;
    GStrv settings;
    bool is_one_pair;
    GString *pairs;       /* of ids, as changes_report takes them */
    GStrvBuilder *titles; /* of each pair's later load, or its only one */
    ExitCode exit_code;
} Diffing;

static bool store(Diffing *diffing, const Snapshot *before, const Snapshot *after,
                  GPtrArray *changes, const KeyedResult *keyed, GError **error)
{
    Workbench *workbench = diffing->call->session->workbench;
    workbench_begin(workbench);
    changes_store(diffing->sql, before, after, changes);
    if (keyed)
        changes_store_rows(diffing->sql, before, after, (const char *const *)keyed->key,
                           &keyed->counts);
    /* Rows are compared exactly, which leaves nothing to statistics but the columns that came or
     * went. */
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        bool counts =
            !keyed || change->kind >= CHANGE_ROWS_ADDED ||
            (change->kind >= CHANGE_COLUMN_ADDED && change->kind <= CHANGE_COLUMN_RENAMED);
        if (change->is_significant && counts)
            diffing->exit_code = MAX(diffing->exit_code, EXIT_DATA_PROBLEM);
    }
    g_string_append_printf(diffing->pairs, ", (%" G_GUINT64_FORMAT ", %" G_GUINT64_FORMAT ")",
                           before->id, after ? after->id : 0);
    g_strv_builder_add(diffing->titles, (after ? after : before)->title);
    progress_bar_erase(&diffing->call->bar);
    return workbench_end(workbench, true, error);
}

/* Sentences and rows quote values, so a redacted diff has its page alone. */
static bool prints_table(const Call *call)
{
    return call->output.format == FORMAT_TABLE && !command_line_get(call->line, "redact");
}

static void print_changes(const Diffing *diffing, const Snapshot *before, const Snapshot *after,
                          const GPtrArray *changes)
{
    const Call *call = diffing->call;
    g_autofree char *title =
        after ? g_strconcat(before->title, before->is_sample ? " (a sample)" : "", " → ",
                            after->title, after->is_sample ? " (a sample)" : "", NULL)
              : g_strdup(before->title);
    if (prints_table(call))
        changes_print(&call->output.terminal, title, changes, command_line_get(call->line, "all"));
}

static bool compare_by_key(Diffing *diffing, const Snapshot *before, const Snapshot *after,
                           const DiffSettings *terms, GPtrArray *changes, GError **error)
{
    Call *call = diffing->call;
    const char *path = command_line_get(call->line, "changed-rows");
    g_autoptr(OutputFile) file =
        path ? output_file_open(call->session, path, call->arguments, 0666, error) : NULL;
    if (path && !file)
        return false;
    KeyedRequest request = {command_line_get(call->line, "key"),
                            .tolerance = command_line_get(call->line, "tolerance")};
    g_autoptr(RowListener) listener =
        row_listener_new(&request, file ? file->stream : NULL, call->output.is_raw);
    KeyedResult result = {0};
    bool is_done =
        keyed_diff(call->session, before, after, terms, &request, &result, changes, error) &&
        (!file || output_file_commit(file, error)) &&
        store(diffing, before, after, changes, &result, error);
    if (is_done)
        print_changes(diffing, before, after, changes);
    if (is_done && prints_table(call))
        row_listener_print(listener, &call->output.terminal, &result, changes);
    g_strfreev(result.key);
    return is_done;
}

/* A source that is tried again is compared with the same load, whose rows a prune may have removed
 * since. If a comparison by key is stored, this takes its verdict and returns true. */
static bool recall_comparison(Diffing *diffing, const Snapshot *before, const Snapshot *after)
{
    const Call *call = diffing->call;
    const char *const *arguments = call->arguments;
    bool has_source =
        arguments[0] && (is_source(arguments[0]) || (arguments[1] && is_source(arguments[1])));
    bool differed = false;
    if (before->rows_table || !(has_source || snapshot_repeats_previous(diffing->sql, after)) ||
        command_line_get(call->line, "changed-rows") ||
        !changes_recall_rows(diffing->sql, before, after, &differed))
        return false;
    if (differed)
        diffing->exit_code = MAX(diffing->exit_code, EXIT_DATA_PROBLEM);
    session_notice(
        call->session,
        "%s has no rows now, so only the profiles are compared. Its rows %s when they were last compared.",
        before->title, differed ? "differed" : "agreed");
    return true;
}

static bool compare(Diffing *diffing, const Snapshot *before, const Snapshot *after, GError **error)
{
    g_autoptr(DiffSettings) terms =
        diff_settings_new(diffing->sql, before, after, (const char *const *)diffing->settings,
                          diffing->is_one_pair, error);
    g_autoptr(GPtrArray) changes =
        terms ? diff_profiles(diffing->call->session, before, after, terms, error) : NULL;
    if (!changes)
        return false;
    if (command_line_get(diffing->call->line, "key") && !recall_comparison(diffing, before, after))
        return compare_by_key(diffing, before, after, terms, changes, error);
    if (!store(diffing, before, after, changes, NULL, error))
        return false;
    print_changes(diffing, before, after, changes);
    return true;
}

static bool state_missing(Diffing *diffing, const Snapshot *last, GError **error)
{
    g_autoptr(GPtrArray) changes = changes_new();
    changes_add(changes, CHANGE_DATASET_MISSING, NULL, true, change_number((double)last->row_count),
                NO_CHANGE_VALUE,
                "%s is missing from the latest load of its folder or database; it had %s row%s",
                last->dataset, COUNT_TEXT(last->row_count), plural(last->row_count));
    if (!store(diffing, last, NULL, changes, NULL, error))
        return false;
    print_changes(diffing, last, NULL, changes);
    return true;
}

/* Among several, one that fails does not stop the others, and one without a baseline is passed
 * over. */
static bool compare_with_baselines(Diffing *diffing, const GPtrArray *loads,
                                   const GPtrArray *missing, GError **error)
{
    for (guint i = 0; i < loads->len && session_check(diffing->call->session, error); i++) {
        const Snapshot *load = loads->pdata[i];
        if (g_ptr_array_find_with_equal_func((GPtrArray *)missing, load, snapshots_share_dataset,
                                             NULL))
            continue;
        g_autoptr(Snapshot) baseline = snapshot_baseline(diffing->sql, load);
        g_autoptr(GError) failure = NULL;
        if (!baseline && diffing->is_one_pair)
            return fail(error,
                        "%s has no baseline: no earlier load, or only ones that failed a check.\n"
                        "  Name both loads to compare them anyway.",
                        load->title);
        if (!baseline)
            session_notice(diffing->call->session, "%s has no baseline to be compared with.",
                           load->title);
        else if (!compare(diffing, baseline, load, &failure) &&
                 !session_is_cancelled(diffing->call->session)) {
            call_complain(diffing->call, "%s", failure->message);
            diffing->exit_code = EXIT_FAILED;
        }
    }
    for (guint i = 0; i < missing->len && !*error; i++)
        state_missing(diffing, missing->pdata[i], error);
    return !*error && session_check(diffing->call->session, error);
}

/* Two folders or databases, table by table. */
static bool compare_rounds(Diffing *diffing, GPtrArray *loads, guint old_count, GError **error)
{
    g_autoptr(GPtrArray) partners = naming_pair(loads, old_count);
    for (guint i = 0; i < old_count; i++)
        if (!(partners->pdata[i] ? compare(diffing, loads->pdata[i], partners->pdata[i], error)
                                 : state_missing(diffing, loads->pdata[i], error)))
            return false;
    for (guint i = old_count; i < loads->len; i++)
        if (!g_ptr_array_find(partners, loads->pdata[i], NULL))
            session_notice(diffing->call->session,
                           "%s is new, and has nothing to be compared with.",
                           ((const Snapshot *)loads->pdata[i])->title);
    return true;
}

/* In "diff orders orders.csv", a second try finds the first try's load under the plain name. So the
 * name stands for the load that it stood for then. The arguments may come in either order. */
static bool compare_named(Diffing *diffing, const GPtrArray *loads, GError **error)
{
    const char *const *arguments = diffing->call->arguments;
    const Snapshot *pair[] = {loads->pdata[0], loads->pdata[1]};
    guint name = is_source(arguments[0]);
    guint source = !name;
    bool is_name_and_source = !is_source(arguments[name]) && !strchr(arguments[name], '@') &&
                              is_source(arguments[source]) &&
                              snapshots_share_dataset(pair[0], pair[1]);
    g_autoptr(Snapshot) earlier =
        is_name_and_source ? snapshot_before_first_try(diffing->sql, pair[source]) : NULL;
    if (earlier)
        pair[name] = earlier;
    return compare(diffing, pair[0], pair[1], error);
}

static bool compare_all(Diffing *diffing, const Loaded *loaded, GError **error)
{
    const char *const *arguments = diffing->call->arguments;
    GPtrArray *loads = loaded->snapshots;
    guint argument_count = g_strv_length((GStrv)arguments);
    diffing->is_one_pair = argument_count && loads->len == argument_count;
    if (command_line_get(diffing->call->line, "changed-rows") && !diffing->is_one_pair)
        return fail(error, "--changed-rows is for one dataset, which must be named.");
    if (argument_count == 2)
        return diffing->is_one_pair ? compare_named(diffing, loads, error)
                                    : compare_rounds(diffing, loads, loaded->first_count, error);
    g_autoptr(GPtrArray) all =
        argument_count ? NULL : measure_references(diffing->call->session, arguments, error);
    bool is_of_tables = !argument_count || loaded->has_batch;
    diffing->is_one_pair &= !is_of_tables;
    g_autoptr(GPtrArray) missing =
        is_of_tables ? changes_missing(diffing->sql, argument_count ? loads->pdata[0] : NULL)
                     : snapshots_new();
    if (*error || !compare_with_baselines(diffing, all ? all : loads, missing, error))
        return false;
    return strchr(diffing->pairs->str + strlen("(0, 0)"), '(') ||
           diffing->exit_code == EXIT_FAILED ||
           fail(error, "there is nothing to compare: no dataset has a load with a baseline.");
}

static AssayReportOptions report_options(const Call *call, const char *const *titles)
{
    return (AssayReportOptions){titles,
                                command_line_get(call->line, "output"),
                                command_line_get(call->line, "open"),
                                command_line_get(call->line, "redact"),
                                false,
                                command_line_get(call->line, "show-personal")};
}

static bool check_page_options(const Call *call, GError **error)
{
    const char *path = command_line_get(call->line, "output");
    g_auto(GStrv) given =
        command_line_select(call->line, OPTIONS_REPORT | OPTIONS_EXPORT | OPTIONS_PERSONAL);
    if (!path)
        return !given[0] || fail(error, "--%s needs -o FILE.html.", given[0]);
    if (command_line_get(call->line, "redact") &&
        (call->output.format != FORMAT_TABLE || command_line_get(call->line, "changed-rows")))
        return fail(
            error,
            "--redact writes the page alone, since --format and --changed-rows hold values.");
    if (!g_regex_match_simple("\\.html?$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return fail(error,
                    "-o %s: diff writes an HTML page there, so the name must end in .html.\n"
                    "  For other formats, use --format and redirect the output.",
                    path);
    AssayReportOptions options = report_options(call, NULL);
    return export_check_report_options(&options, error);
}

static bool write_page(Diffing *diffing, GError **error)
{
    const char *path = command_line_get(diffing->call->line, "output");
    g_auto(GStrv) titles = g_strv_builder_end(diffing->titles);
    AssayReportOptions options = report_options(diffing->call, (const char *const *)titles);
    g_autoptr(GArray) ids = id_list_new();
    for (char *at = diffing->pairs->str + strlen("(0, 0)"); (at = strpbrk(at, "0123456789"));)
        id_list_add(ids, g_ascii_strtoull(at, &at, 10));
    return !path || !titles[0] ||
           export_write_report(diffing->call->assay, &options, ids, NULL, error);
}

static bool check_options(const Call *call, const char *const *settings, GError **error)
{
    g_auto(GStrv) keyed = command_line_select(call->line, OPTIONS_KEYED_DIFF);
    if (keyed[0] && !command_line_get(call->line, "key"))
        return fail(error, "--%.*s needs --key.", (int)strcspn(keyed[0], "="), keyed[0]);
    const char *path = command_line_get(call->line, "changed-rows");
    g_autoptr(DriftLimits) limits = drift_limits_parse(settings, error);
    return limits && (!path || output_file_check_kind(
                                   call->session, path,
                                   (const char *const[]){CHANGED_ROWS_HEADING, NULL}, error));
}

static ExitCode run(Call *call, GError **error)
{
    g_auto(GStrv) settings = command_line_select(call->line, OPTIONS_DIFF);
    bool names_both = call->arguments[0] && call->arguments[1];
    g_auto(Loaded) loaded = {.next_action =
                                 names_both ? NEXT_DIFF_WITH_OTHER : NEXT_DIFF_WITH_BASELINE};
    if (!check_options(call, (const char *const *)settings, error) ||
        !check_page_options(call, error))
        return EXIT_FAILED;
    /* What did come of one folder or server is still compared. */
    bool has_failed =
        load_arguments(call, call->arguments, LOAD_TO_USE, &loaded, error) == EXIT_FAILED;
    if (has_failed && (*error || session_is_cancelled(call->session) || !loaded.has_batch ||
                       !loaded.snapshots->len || call->arguments[1]))
        return EXIT_FAILED;
    g_autoptr(GString) pairs = g_string_new("(0, 0)");
    g_autoptr(GStrvBuilder) titles = g_strv_builder_new();
    Diffing diffing = {call, &call->session->workbench->sql, settings, .pairs = pairs,
                       .titles = titles};
    if (!compare_all(&diffing, &loaded, error))
        return EXIT_FAILED;
    if (call->output.format != FORMAT_TABLE) {
        g_autoptr(Rows) rows =
            changes_report(diffing.sql, pairs->str, command_line_get(call->line, "all"),
                           call->output.format == FORMAT_MARKDOWN);
        print_rows(&call->output, rows);
    }
    return sql_check(diffing.sql, error) && write_page(&diffing, error) && !has_failed
               ? diffing.exit_code
               : EXIT_FAILED;
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .usage = "[[OLD] NEW]",
    .max_arguments = 2,
    .options = OPTIONS_DIFF | OPTIONS_KEYED_DIFF | OPTIONS_ALL | OPTIONS_KEY | OPTIONS_PROFILE |
               OPTIONS_SOURCE | OPTIONS_READING | OPTIONS_OUTPUT | OPTIONS_FILE | OPTIONS_REPORT |
               OPTIONS_EXPORT | OPTIONS_PERSONAL,
    .summary = "Tell what changed between two loads, and whether it matters",
    .details =
        "Each may be a load, a dataset or a source. One alone is compared with its baseline,\n"
        "and with none every dataset is. --key compares the rows too; auto picks the key.\n"
        "-o writes the changes as an HTML page too.",
    .examples = "assay diff orders -o changes.html\n"
                "assay diff orders@1 orders.csv --all --threshold nulls=5% --ignore note\n"
                "assay diff orders --key order_id --tolerance 0.01 --changed-rows changed.csv",
    .run = run,
};
