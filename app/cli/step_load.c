/* A job's load goes straight into the workbench, as that of `profile` does, unless its rows must be
 * filtered, added to others or made by SQL. Those are staged first. */
#include "steps.h"

#include "api/keyed_diff.h"
#include "api/loading.h"
#include "base/name.h"
#include "cli/print/profile_print.h"
#include "diff/drift/change.h"
#include "job/appended.h"
#include "job/error_file.h"
#include "job/stage.h"
#include "job/staged_rows.h"
#include "store/awaited_checks.h"
#include "store/load/profiling.h"
#include "store/load/query_load.h"
#include "store/reports.h"
#include "store/stored_profile.h"

typedef struct {
    Call *call;
    const Step *step;
    LoadCounts *counts;
    OutputFile *error_file;
    const GArray *awaited_checks; /* of AwaitedCheck */
    const Snapshot *previous;     /* the latest of the dataset that the step names; or NULL */
    Session session;              /* on the workbench, even while the call is on a stage */
    guint64 last_id;              /* of the snapshots that were there before the step */
} Loading;

/* Adds a check step's rule files, for the datasets that it names or else for any. */
static void await_check(GArray *awaited, const Step *check)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) datasets = g_ptr_array_new();
    for (int i = 0; check->fields[i]; i++) {
        Text field = text_of(check->fields[i]);
        if (text_equal(field, text_of("option=dry-run")))
            return;
        if (text_take(&field, "argument="))
            g_ptr_array_add(is_script_path(field.bytes) ? files : datasets, (char *)field.bytes);
    }
    if (!datasets->len)
        g_ptr_array_add(datasets, NULL);
    for (guint file = 0; file < files->len; file++)
        for (guint i = 0; i < datasets->len; i++)
            g_array_append_vals(awaited, &(AwaitedCheck){files->pdata[file], datasets->pdata[i]},
                                1);
}

/* The job's checks that depend on this load, whether or not this run includes them. */
static GArray *list_awaited_checks(const Plan *plan, const Step *load)
{
    GArray *awaited = g_array_new(false, false, sizeof(AwaitedCheck));
    for (guint i = 0; i < plan->steps->len; i++) {
        const Step *step = &g_array_index(plan->steps, Step, i);
        g_autoptr(GPtrArray) needs =
            g_str_equal(step->kind, "check") ? plan_needs(plan, step) : NULL;
        if (needs && g_ptr_array_find(needs, load, NULL))
            await_check(awaited, step);
    }
    return awaited;
}

static void skip_appended_files(void *context, const ReadOptions *reading, GPtrArray *files)
{
    const Loading *loading = context;
    if (step_has_mode(loading->step, "append") && !step_get(loading->step, "again"))
        appended_skip_files(&loading->session, loading->previous, loading->step, reading, files);
}

static const AssaySourceOptions *source_of(const Call *call)
{
    return &((const StepCall *)((const char *)call - offsetof(StepCall, call)))->source;
}

/* Into whatever workbench the call has. It has told of a failure itself. */
static GPtrArray *read_source(Call *call, LoadPlan *loaded, GError **error)
{
    loaded->has_all_options = true;
    g_auto(LoadResult) result = {0};
    return loading_run(call->assay, call->arguments, source_of(call), loaded, &result, error) ==
                   EXIT_FAILED
               ? NULL
               : g_steal_pointer(&result.snapshots);
}

static void count_extracted(LoadCounts *counts, Sql *sql, const GPtrArray *snapshots)
{
    counts->extracted = counts->rejected = 0;
    for (guint i = 0; i < snapshots->len; i++) {
        g_autoptr(Rows) load = report_snapshot(sql, snapshots->pdata[i]);
        gint64 rejected = load->count ? (gint64)row_count((Row){load, 0}, "rejected_count") : 0;
        counts->rejected += rejected;
        counts->extracted += rejected + (gint64)((const Snapshot *)snapshots->pdata[i])->row_count;
    }
}

static bool has_too_many_rejected(const Loading *loading)
{
    const char *allowed = step_get(loading->step, "allow_rejected");
    return loading->counts->rejected > (allowed ? g_ascii_strtoll(allowed, NULL, 10) : 0);
}

static bool is_withheld(const Loading *loading)
{
    return step_has_mode(loading->step, "append") && has_too_many_rejected(loading);
}

/* The call's own workbench makes way for the stage meanwhile. */
static GPtrArray *read_into_stage(Call *call, Workbench *stage, const Step *step, LoadPlan *loaded,
                                  GError **error)
{
    Session own = *call->session;
    call->session->workbench = stage;
    call->session->skips_warnings = true;
    GPtrArray *snapshots = NULL;
    const char *query = step ? step_get(step, "sql") : NULL;
    if (query) {
        g_auto(GStrv) key = step_has_mode(step, "merge") ? step_get_all(step, "key") : NULL;
        IngestRequest request = loading_request(source_of(call));
        Snapshot *derived =
            query_load_run(&own, query, (const char *const *)key, call->session, request, error);
        if (derived)
            g_ptr_array_add(snapshots = snapshots_new(), derived);
    } else {
        snapshots = read_source(call, loaded, error);
    }
    *call->session = own;
    if (!snapshots ||
        (snapshots->len == 1 && !((const Snapshot *)snapshots->pdata[0])->is_imported))
        return snapshots;
    g_ptr_array_unref(snapshots);
    error_set(error, "its source must give the rows of one table.");
    return NULL;
}

static GPtrArray *load_staged(const Loading *loading, guint64 audit_id, GError **error)
{
    Call *call = loading->call;
    const Step *step = loading->step;
    g_autoptr(Workbench) stage = landing_check(call->session, step, error)
                                     ? stage_open(call->session, step->name, error)
                                     : NULL;
    LoadPlan loaded = {.skip_files = skip_appended_files, .context = (void *)loading};
    g_autoptr(GPtrArray) staged = stage ? read_into_stage(call, stage, step, &loaded, error) : NULL;
    if (!staged)
        return NULL;
    count_extracted(loading->counts, &stage->sql, staged);
    if (is_withheld(loading)) {
        if (!loading->error_file || set_aside_write(loading->error_file, stage, staged->pdata[0],
                                                    NULL, call->output.is_raw, error))
            call_complain(
                call,
                "%s: nothing was appended, so that the mended file can be. allow_rejected would take the good lines.",
                step->name);
        return NULL;
    }
    Session staging = *call->session;
    staging.workbench = stage;
    LandingRequest request = {step,
                              audit_id,
                              &staging,
                              staged->pdata[0],
                              loading->error_file,
                              call->output.is_raw,
                              loading->awaited_checks};
    Snapshot *snapshot = landing_run(call->session, &request, loading->counts, error);
    GPtrArray *snapshots = snapshot ? snapshots_new() : NULL;
    if (snapshot)
        g_ptr_array_add(snapshots, snapshot);
    return snapshots;
}

static GPtrArray *load_directly(const Loading *loading, GError **error)
{
    Call *call = loading->call;
    Workbench *workbench = call->session->workbench;
    LoadPlan loaded = {.next_action = loading->awaited_checks->len ? NEXT_CHECK : NEXT_NONE,
                       .ends_with_last_file = true,
                       .awaited_checks = loading->awaited_checks};
    g_autoptr(GPtrArray) snapshots = read_source(call, &loaded, error);
    if (!snapshots)
        return NULL;
    count_extracted(loading->counts, &workbench->sql, snapshots);
    loading->counts->filtered = 0;
    loading->counts->inserted = loading->counts->extracted - loading->counts->rejected;
    return !loading->error_file || !snapshots->len ||
                   set_aside_write(loading->error_file, workbench, snapshots->pdata[0], NULL,
                                   call->output.is_raw, error)
               ? g_steal_pointer(&snapshots)
               : NULL;
}

/* A previous load that cannot be compared leaves them uncounted, and the new one stands. */
static bool count_by_key(const Loading *loading, const Snapshot *previous, const Snapshot *snapshot,
                         GError **error)
{
    const Session *session = loading->call->session;
    Sql *sql = &session->workbench->sql;
    g_auto(GStrv) key = step_get_all(loading->step, "key");
    for (int i = 0; key[i]; i++)
        if (snapshot_find_column(sql, snapshot, key[i], error) < 0) {
            g_prefix_error(error,
                           "%s is stored, but cannot be counted by its key: ", snapshot->title);
            return false;
        }
    if (!key[0] || !previous)
        return true;
    g_autofree char *list = g_strjoinv(",", key);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) changes = changes_new();
    g_autoptr(KeyedDiff) result =
        profiling_ensure(session, previous, &failure)
            ? keyed_diff_run(session, previous, snapshot, &(KeyedDiffRequest){.key = list}, changes,
                             &failure)
            : NULL;
    bool is_counted = result;
    loading->counts->inserted = is_counted ? (gint64)result->counts.rows[ROW_ADDED] : UNCOUNTED;
    loading->counts->updated = is_counted ? (gint64)result->counts.rows[ROW_CHANGED] : UNCOUNTED;
    if (!is_counted && session_check(loading->call->session, error))
        session_notice(session, "%s: its inserted and updated rows were not counted: %s",
                       snapshot->title, failure->message);
    return !*error;
}

static void count_stored(const Loading *loading, const GPtrArray *snapshots)
{
    Call *call = loading->call;
    Sql *sql = &call->session->workbench->sql;
    LoadCounts *counts = loading->counts;
    progress_bar_erase(&call->bar);
    counts->final_rows = 0;
    for (guint i = 0; i < snapshots->len; i++) {
        const Snapshot *snapshot = snapshots->pdata[i];
        g_autoptr(Profile) profile =
            stored_profile_load(call->session, snapshot, (ProfileSelection){0});
        profile_print_title(&call->output.terminal, profile);
        counts->final_rows += (gint64)snapshot->row_count;
        counts->snapshot_id = snapshots->len == 1 ? snapshot->id : 0;
        if (command_line_get(call->line, "as"))
            continue;
        /* An older snapshot stands for a folder's file that was skipped. */
        if (snapshot->id <= loading->last_id) {
            counts->initial_rows += (gint64)snapshot->row_count;
            counts->inserted -= (gint64)snapshot->row_count;
        } else {
            counts->initial_rows += sql_run(
                sql,
                "SELECT max(row_count, 0) FROM assay_snapshot WHERE dataset_id = ? AND id < ? ORDER BY id DESC",
                SQL_VALUES(sql_int(snapshot->dataset_id), sql_int(snapshot->id)));
        }
    }
}

Status step_load(StepCall *inner, const Plan *plan, const Step *step, guint64 audit_id,
                 LoadCounts *counts, GError **error)
{
    Call *call = &inner->call;
    Sql *sql = call_open_workbench(call, true, error);
    const char *path = step_get(step, "error_file");
    g_autoptr(OutputFile) error_file =
        sql && path ? set_aside_open(call->session, path, call->arguments, error) : NULL;
    if (*error)
        return STATUS_FAILED;
    g_autoptr(Snapshot) previous =
        command_line_get(call->line, "as") ? snapshot_latest(sql, step->name) : NULL;
    counts->initial_rows = previous ? (gint64)previous->row_count : 0;
    counts->updated = 0;
    g_autoptr(GArray) awaited = list_awaited_checks(plan, step);
    Loading loading = {
        call,           step,
        counts,         error_file,
        awaited,        previous,
        *call->session, (guint64)sql_run(sql, "SELECT max(id) FROM assay_snapshot", NULL)};
    bool is_full = step_has_mode(step, "full");
    g_autoptr(GPtrArray) snapshots = is_full && !step_get(step, "where") && !step_get(step, "sql")
                                         ? load_directly(&loading, error)
                                         : load_staged(&loading, audit_id, error);
    if (!snapshots) {
        counts->inserted = counts->updated = UNCOUNTED;
        return !*error && is_withheld(&loading) ? STATUS_CHECK_FAILED : STATUS_FAILED;
    }
    count_stored(&loading, snapshots);
    for (guint i = 0; i < snapshots->len; i++)
        g_ptr_array_add(plan->loads, snapshot_copy(snapshots->pdata[i]));
    if (is_full && snapshots->len == 1 &&
        !count_by_key(&loading, previous, snapshots->pdata[0], error))
        return STATUS_FAILED;
    return has_too_many_rejected(&loading) ? STATUS_REJECTED : STATUS_SUCCEEDED;
}

Workbench *step_stage_rows(void *call, const char *const *fields, GError **error)
{
    Step step = step_new(g_strdupv((GStrv)fields));
    g_auto(StepCall) inner = {0};
    g_autoptr(Workbench) stage =
        step_call_init(&inner, call, &step, NULL, error)
            ? workbench_open_stage(inner.call.session->budget, "in $TMPDIR", error)
            : NULL;
    step_clear(&step);
    LoadPlan loaded = {0};
    g_autoptr(GPtrArray) staged =
        stage ? read_into_stage(&inner.call, stage, NULL, &loaded, error) : NULL;
    LoadCounts counts = {0};
    if (staged)
        count_extracted(&counts, &stage->sql, staged);
    if (staged && !counts.rejected)
        return g_steal_pointer(&stage);
    if (!*error)
        error_set(error, "the rows that it asks for could not all be read.");
    return NULL;
}
