#include "loading.h"

#include "base/name.h"
#include "cli/print/changes.h"
#include "cli/print/numbers.h"
#include "cli/print/profile_print.h"
#include "server.h"
#include "ssis/dataprofile/results_import.h"
#include "store/changes.h"
#include "store/load/dataset_names.h"
#include "store/load/file_dates.h"
#include "store/load/ingest.h"
#include "store/load/profiling.h"
#include "store/reports.h"
#include "store/stored_profile.h"

enum {
    LINES_SHOWN = 5,
    EXCERPT_WIDTH = 60,
};

typedef struct {
    Call *call;
    Sql *sql;
    Purpose purpose;
    bool has_source;
    Loaded *loaded;
    IngestRequest request;
    const Settings *settings;
    GPtrArray *snapshots;
    bool has_batch;
    ExitCode exit_code;
} Loading;

static void report_failure(Loading *loading, const GError *error)
{
    int first_line = (int)(strstr(error->message, "\n  ")
                               ? (gsize)(strstr(error->message, "\n  ") - error->message)
                               : strlen(error->message));
    call_complain(loading->call, "%.*s Nothing was stored.%s", first_line, error->message,
                  error->message + first_line);
    loading->exit_code = EXIT_FAILED;
}

bool report_skipped_lines(Call *call, const Snapshot *snapshot, bool is_rejected)
{
    g_autoptr(Rows) lines =
        report_skipped(&call->session->workbench->sql, snapshot, is_rejected, LINES_SHOWN);
    if (!lines->count)
        return false;
    guint64 total = row_count((Row){lines, 0}, "total");
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "%s: %s line%s %s, and kept in assay_skipped%s", snapshot->dataset,
                    COUNT_TEXT(total), plural(total), is_rejected ? "rejected" : "set aside",
                    total > lines->count ? ". The first:" : ":");
    for (guint i = 0; i < lines->count; i++) {
        Row line = {lines, i};
        g_autofree char *excerpt = format_value(row_text(line, "text"), EXCERPT_WIDTH);
        g_string_append_printf(message, "\n  %s, line %s%s %s: %s", row_string(line, "file"),
                               row_string(line, "line"), is_rejected ? "" : ",",
                               row_string(line, "reason"), excerpt);
    }
    if (is_rejected)
        call_complain(call, "%s", message->str);
    else
        session_notice(call->session, "%s", message->str);
    return true;
}

static void present(Loading *loading, const Snapshot *snapshot)
{
    const Output *output = &loading->call->output;
    bool is_first = !loading->snapshots->len;
    g_ptr_array_add(loading->snapshots, snapshot_copy(snapshot));
    progress_bar_erase(&loading->call->bar);
    if (loading->purpose == LOAD_TO_KEEP) {
        g_autoptr(Profile) profile =
            stored_profile_load(loading->call->session, snapshot, (ProfileSelection){0});
        profile_print_title(&output->terminal, profile);
    } else if (loading->purpose == LOAD_TO_PROFILE && output->format == FORMAT_TABLE) {
        fputs(is_first ? "" : "\n", output->terminal.stream);
        g_autoptr(Profile) profile = stored_profile_load(loading->call->session, snapshot,
                                                         (ProfileSelection){.parts = WITH_SUMMARY});
        profile_print_summary(&output->terminal, profile);
        g_autoptr(GError) error = NULL;
        if (!changes_print_glance(&output->terminal, loading->call->session, snapshot, &error)) {
            call_complain(loading->call, "%s", error->message);
            loading->exit_code = EXIT_FAILED;
        }
    }
}

static void take_snapshot(Loading *loading, const Snapshot *snapshot)
{
    report_skipped_lines(loading->call, snapshot, false);
    present(loading, snapshot);
    if (loading->purpose != LOAD_TO_CHECK && report_skipped_lines(loading->call, snapshot, true))
        loading->exit_code = MAX(loading->exit_code, EXIT_DATA_PROBLEM);
}

/* Returns the new snapshot, or NULL. */
static Snapshot *load_items(Loading *loading, const IngestRequest *request, const char *origin,
                            Item *const *items, guint count, bool may_be_empty)
{
    g_autoptr(GError) error = NULL;
    Snapshot *snapshot = ingest(loading->call->session, request, origin, items, count, &error);
    if (snapshot)
        take_snapshot(loading, snapshot);
    else if (may_be_empty && g_error_matches(error, ASSAY_ERROR, ASSAY_ERROR_NO_TABLE))
        session_notice(loading->call->session, "%s is empty, and was passed over.",
                       items[0]->title);
    else
        report_failure(loading, error);
    return snapshot;
}

static bool is_pruned(const Loading *loading, const Snapshot *known)
{
    return !known->rows_table && loading->request.keeps_rows;
}

/* An older snapshot is not checked or compared again once it is accepted, or once it has passed and
 * its rows are pruned. */
static bool is_settled(const Loading *loading, const Snapshot *known)
{
    NextAction next_action = loading->loaded->next_action;
    return (next_action && snapshot_has_check_status(loading->sql, known, CHECK_STATUS_ACCEPTED)) ||
           (next_action == NEXT_CHECK && is_pruned(loading, known) &&
            snapshot_has_check_status(loading->sql, known, CHECK_STATUS_PASSED));
}

/* Whether an unchanged file is loaded all the same. `is_last` says that the folder has no later
 * file of its dataset. */
static bool needs_second_load(const Loading *loading, const Snapshot *known, bool is_last)
{
    Sql *sql = loading->sql;
    NextAction next_action = loading->loaded->next_action;
    g_autoptr(Snapshot) latest = snapshot_latest(sql, known->dataset);
    if (!latest)
        return false;
    if (latest->id != known->id)
        return (is_last && loading->loaded->ends_with_last_file) ||
               (loading->purpose == LOAD_TO_CHECK && is_pruned(loading, known) &&
                !is_settled(loading, known));
    /* A failed load stays failed, even if the cause lay in a rule or in another dataset. An
     * accepted load would fail again, but a copy is compared with it. A diff with no baseline needs
     * a copy too. */
    return (next_action == NEXT_CHECK &&
            snapshot_has_check_status(sql, known, CHECK_STATUS_FAILED)) ||
           (next_action && snapshot_has_check_status(sql, known, CHECK_STATUS_ACCEPTED)) ||
           (next_action == NEXT_DIFF_WITH_BASELINE && !snapshot_baseline_id(sql, known->id));
}

/* The snapshot that stands for a file of a folder, if the file need not be loaded again; or NULL.
 */
static Snapshot *find_unchanged(const Loading *loading, const Item *item, bool is_last)
{
    const Session *session = loading->call->session;
    g_autoptr(Snapshot) known = loading->loaded->next_action == NEXT_DIFF_WITH_OTHER
                                    ? NULL
                                    : ingest_find_unchanged(session, &loading->request, item);
    if (!known || needs_second_load(loading, known, is_last))
        return NULL;
    session_notice(session, "skipped %s: it has not changed since it was loaded as %s.",
                   item->title, known->title);
    return g_steal_pointer(&known);
}

static void take_unchanged(Loading *loading, Snapshot *known)
{
    g_autoptr(GError) error = NULL;
    if (loading->request.profiles && !measure_if_missing(loading->call->session, known, &error)) {
        report_failure(loading, error);
        return;
    }
    known->is_profiled |= loading->request.profiles;
    take_snapshot(loading, known);
}

/* A job checks only each dataset's latest load. The earlier files of a folder stay unchecked, and
 * so are no baseline. But a dataset that has never been checked has no other, so they serve as one.
 */
static bool starts_history(const Loading *loading, const char *dataset)
{
    if (!loading->request.awaited_checks || loading->purpose == LOAD_TO_CHECK)
        return false;
    g_autoptr(Snapshot) good = snapshot_next_baseline(loading->sql, dataset);
    return !good || !(snapshot_has_check_status(loading->sql, good, CHECK_STATUS_PASSED) ||
                      snapshot_has_check_status(loading->sql, good, CHECK_STATUS_ACCEPTED));
}

static char *dataset_key_of(const Item *table)
{
    g_auto(Naming) naming = {0};
    naming_choose(&naming, table, NULL, NULL, NULL);
    return name_key(naming.dataset);
}

/* Maps the key of each dataset's name to the last Item that goes to it. */
static GHashTable *find_last_tables(const GPtrArray *tables)
{
    GHashTable *last = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < tables->len; i++)
        g_hash_table_insert(last, dataset_key_of(tables->pdata[i]), tables->pdata[i]);
    return last;
}

static void note_present(Loading *loading, const GPtrArray *snapshots)
{
    Workbench *workbench = loading->call->session->workbench;
    g_autoptr(GError) error = NULL;
    workbench_begin(workbench);
    changes_note_present(loading->sql, snapshots);
    if (!workbench_end(workbench, true, &error))
        report_failure(loading, error);
}

/* Each table becomes a snapshot of its own. */
static void load_each(Loading *loading, const char *path, const GPtrArray *tables, bool is_batch)
{
    Item *const *list = (Item *const *)tables->pdata;
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR) || (is_batch && list[0]->is_stream);
    g_autoptr(GPtrArray) snapshots = snapshots_new();
    IngestRequest request = loading->request;
    request.is_in_batch = is_batch;
    g_autoptr(GHashTable) last_tables = find_last_tables(tables);
    bool has_skipped = false;
    for (guint i = 0; i < tables->len && !session_is_cancelled(loading->call->session); i++) {
        g_autofree char *dataset = dataset_key_of(list[i]);
        bool is_last = g_hash_table_lookup(last_tables, dataset) == list[i];
        Snapshot *snapshot = is_folder ? find_unchanged(loading, list[i], is_last) : NULL;
        has_skipped |= snapshot != NULL;
        /* The command needs at least one snapshot to work on. */
        bool is_needed = i + 1 == tables->len && !loading->snapshots->len;
        if (snapshot && (is_needed || !is_settled(loading, snapshot))) {
            take_unchanged(loading, snapshot);
        } else if (!snapshot) {
            /* A workbook's spare sheets are no fault, unless it has nothing else. */
            bool is_last_hope = i + 1 == tables->len && !snapshots->len;
            request.awaited_checks = !is_last && starts_history(loading, dataset)
                                         ? NULL
                                         : loading->request.awaited_checks;
            snapshot = load_items(loading, &request, path, &list[i], 1,
                                  list[i]->may_be_empty && !is_last_hope);
            request.batch = snapshot && !request.batch ? snapshot->id : request.batch;
        }
        if (snapshot)
            g_ptr_array_add(snapshots, snapshot);
        items_move_on(list, tables->len, i);
    }
    if (is_batch && has_skipped && !session_is_cancelled(loading->call->session))
        note_present(loading, snapshots);
}

/* All tables become one snapshot. */
static void load_together(Loading *loading, const char *path, GPtrArray *tables)
{
    const Loaded *loaded = loading->loaded;
    ReadOptions reading = loading->settings->reading;
    if (loaded->skip_files)
        loaded->skip_files(loaded->context, &reading, tables);
    Snapshot *snapshot = load_items(loading, &loading->request, path, (Item *const *)tables->pdata,
                                    tables->len, false);
    g_clear_pointer(&snapshot, snapshot_free);
}

static void import_results(Loading *loading, const Item *item, const char *table)
{
    const char *option = loading->request.options[0];
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) snapshots = NULL;
    if (option)
        error_set(&error, "%s is XML, and --%.*s is for reading rows.", item->title,
                  (int)strcspn(option, "="), option);
    else
        snapshots =
            old_results_import(loading->call->session, &loading->request, item, table, &error);
    for (guint i = 0; snapshots && i < snapshots->len; i++)
        present(loading, snapshots->pdata[i]);
    if (error)
        report_failure(loading, error);
}

/* Deals with all other items. Among extracts, old results are wanted only by an import. */
static GPtrArray *pick_tables(Loading *loading, const GPtrArray *items)
{
    GPtrArray *tables = g_ptr_array_new();
    for (guint i = 0; i < items->len && !session_is_cancelled(loading->call->session); i++) {
        Item *item = items->pdata[i];
        bool is_xml = item->is_stream && old_results_are_likely(item->path, item->member);
        if (is_xml && (items->len == 1 || loading->purpose == LOAD_TO_KEEP))
            import_results(loading, item, command_line_get(loading->call->line, "table"));
        else if (item->is_skipped || is_xml)
            session_notice(loading->call->session,
                           "%s was passed over, as no extract. Name it alone to read it.",
                           item->title);
        else
            g_ptr_array_add(tables, item);
    }
    return tables;
}

static void load_path(Loading *loading, const char *path)
{
    const CommandLine *line = loading->call->line;
    Selection selection = {command_line_get(line, "sheet"), command_line_get(line, "table"), NULL};
    if (selection.table && old_results_are_likely(path, NULL))
        selection.table = NULL;
    g_autoptr(GPtrArray) items =
        catalog_list(loading->call->session->budget, path, selection, workbench_is_file);
    g_autoptr(GPtrArray) tables = pick_tables(loading, items);
    if (!tables->len && !loading->snapshots->len && loading->exit_code == EXIT_DONE) {
        call_complain(loading->call,
                      "%s holds no extract.\n  assay import reads the results of SSIS.", path);
        loading->exit_code = EXIT_FAILED;
    }
    if (!tables->len)
        return;
    if (loading->request.as) {
        load_together(loading, path, tables);
        return;
    }
    if (!dating_sort((Item **)tables->pdata, tables->len, loading->settings->conventions.order))
        session_notice(
            loading->call->session,
            "%s: the dates in its files' names leave their order open, so they are loaded "
            "by name.\n  Add --date-order, or name the files in their order.",
            path);
    bool is_batch = !selection.sheet && !selection.table &&
                    (g_file_test(path, G_FILE_TEST_IS_DIR) || tables->len > 1 ||
                     ((const Item *)tables->pdata[0])->is_one_of_many);
    loading->has_batch |= is_batch;
    load_each(loading, path, tables, is_batch);
}

static void hear_snapshot(void *context, const Snapshot *snapshot, bool is_new)
{
    Loading *loading = context;
    if (is_new)
        present(loading, snapshot);
    else
        g_ptr_array_add(loading->snapshots, snapshot_copy(snapshot));
}

static void hear_failure(void *context, const GError *error)
{
    report_failure(context, error);
}

static void load_server(Loading *loading, const char *argument, GError **error)
{
    HarvestRequest request = {.scope.asked = loading->loaded->asked_tables,
                              .ingest = loading->request,
                              .listener = loading,
                              .on_snapshot = hear_snapshot,
                              .on_failure = hear_failure};
    if (!server_load(loading->call, argument, request, &loading->has_batch, error))
        loading->exit_code = EXIT_FAILED;
}

/* Whether the options would read a stored snapshot otherwise than it is read now. */
static bool changes_reading(const Loading *loading, const Snapshot *snapshot)
{
    g_auto(GStrv) stored = snapshot_options(loading->sql, snapshot);
    for (const char *const *option = loading->request.options; *option; option++)
        if (setting_is_about_values(*option) &&
            !g_strv_contains((const char *const *)stored, *option))
            return true;
    return false;
}

static bool take_stored(Loading *loading, const char *reference, GError **error)
{
    Call *call = loading->call;
    g_autoptr(Snapshot) snapshot = snapshot_find(loading->sql, reference, error);
    if (!snapshot)
        return false;
    const char *const *options = loading->request.options;
    /* Beside a source, the options are for that. */
    bool is_asked = loading->purpose == LOAD_TO_PROFILE
                        ? snapshot->rows_table || options[0]
                        : !loading->has_source && changes_reading(loading, snapshot);
    if (!(is_asked ? measure_stored(call->session, snapshot, options, error)
                   : measure_if_missing(call->session, snapshot, error)))
        return false;
    snapshot->is_profiled = true;
    if (is_asked && loading->purpose != LOAD_TO_PROFILE)
        session_notice(
            call->session,
            "%s was profiled again, and keeps these options. What discover and requests had found in it is forgotten.",
            snapshot->title);
    else if (!is_asked && loading->purpose == LOAD_TO_PROFILE)
        session_notice(call->session, "%s has no rows, so this is its stored profile.", reference);
    present(loading, snapshot);
    return true;
}

bool is_source(const char *argument)
{
    return g_str_equal(argument, "-") || is_address(argument) ||
           g_file_test(argument, G_FILE_TEST_EXISTS) || strchr(argument, G_DIR_SEPARATOR);
}

static void load_argument(Loading *loading, const char *argument)
{
    g_autoptr(GError) error = NULL;
    if (is_address(argument) && !g_file_test(argument, G_FILE_TEST_EXISTS)) {
        load_server(loading, argument, &error);
    } else if (is_source(argument) || !loading->request.profiles) {
        load_path(loading, argument);
    } else if (snapshot_names_dataset(loading->sql, argument)) {
        take_stored(loading, argument, &error);
    } else {
        g_auto(GStrv) names = dataset_names(loading->sql);
        g_autofree char *advice = name_advice(argument, (const char *const *)names);
        error_set(&error, "%s: there is no such file, and no such dataset.%s", argument, advice);
    }
    if (error)
        report_failure(loading, error);
}

/* An option that nothing would heed is a mistake. */
static bool check_options(const Loading *loading, const char *const *arguments, GError **error)
{
    g_auto(GStrv) of_servers = command_line_select(loading->call->line, OPTIONS_ABOUT_SERVERS);
    bool has_server = false;
    bool has_file = false;
    for (int i = 0; arguments[i]; i++) {
        has_server |= is_address(arguments[i]);
        has_file |= !is_address(arguments[i]) && is_source(arguments[i]);
    }
    for (const char *const *option = loading->request.options; has_server && !has_file && *option;
         option++)
        if (!setting_is_about_values(*option) && !g_str_has_prefix(*option, "columns=") &&
            !g_str_has_prefix(*option, "null="))
            return fail(error, "--%.*s is for reading a file, and only a server is named.",
                        (int)strcspn(*option, "="), *option);
    if (of_servers[0] && !has_server)
        return fail(error, "--%.*s is for a server, and none is named.",
                    (int)strcspn(of_servers[0], "="), of_servers[0]);
    g_auto(GStrv) given = command_line_select(loading->call->line,
                                              OPTIONS_SOURCE | OPTIONS_PROFILE | OPTIONS_READING);
    for (int i = 0; given[i] && !loading->has_source; i++)
        if (!arguments[0] || !setting_is_about_values(given[i]))
            return fail(error, "--%.*s is for loading a file, and no file that exists is named.",
                        (int)strcspn(given[i], "="), given[i]);
    return true;
}

/* In "diff orders.csv orders", the name stands for what it did before the file was loaded. */
static GStrv pin_references(Sql *sql, const char *const *arguments, Purpose purpose)
{
    GStrv pinned = g_strdupv((GStrv)arguments);
    for (int i = 0; pinned[i] && purpose == LOAD_TO_USE; i++) {
        g_autoptr(Snapshot) named =
            is_source(pinned[i]) ? NULL : snapshot_find(sql, pinned[i], NULL);
        if (named) {
            g_free(pinned[i]);
            pinned[i] = g_strdup(named->title);
        }
    }
    return pinned;
}

void loaded_clear(Loaded *loaded)
{
    g_clear_pointer(&loaded->snapshots, g_ptr_array_unref);
}

ExitCode load_arguments(Call *call, const char *const *arguments, Purpose purpose, Loaded *loaded,
                        GError **error)
{
    const CommandLine *line = call->line;
    g_auto(GStrv) options = command_line_select(line, OPTIONS_READING);
    loaded->snapshots = snapshots_new();
    Loading loading = {
        .call = call,
        .purpose = purpose,
        .loaded = loaded,
        .request = {command_line_get(line, "as"), command_line_get(line, "label"),
                    (const char *const *)options,
                    .forgets_options = command_line_get(line, "forget-options"),
                    .has_all_options = loaded->has_all_options,
                    .keeps_rows = !command_line_get(line, "no-rows"),
                    .profiles = purpose != LOAD_TO_KEEP, .awaited_checks = loaded->awaited_checks},
        .snapshots = loaded->snapshots,
    };
    for (int i = 0; arguments[i]; i++)
        loading.has_source |= purpose == LOAD_TO_KEEP || is_source(arguments[i]);
    g_autoptr(Settings) checked = settings_parse((const char *const *)options, error);
    if (!checked || !check_options(&loading, arguments, error) ||
        !(loading.sql = call_open_workbench(call, arguments[0], error)))
        return EXIT_FAILED;
    loading.settings = checked;
    g_auto(GStrv) pinned = pin_references(loading.sql, arguments, purpose);
    for (int i = 0; pinned[i] && !session_is_cancelled(call->session); i++) {
        load_argument(&loading, pinned[i]);
        loaded->first_count = i ? loaded->first_count : loaded->snapshots->len;
    }
    loaded->has_batch = loading.has_batch;
    if (loading.exit_code != EXIT_FAILED && !session_check(call->session, error))
        return EXIT_FAILED;
    ExitCode concluded = call_conclude(call, error);
    return MAX(loading.exit_code, concluded);
}
