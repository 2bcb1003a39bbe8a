/* A run reads the job file into a plan, runs the chosen steps in order, and then starts the hooks.
 * It has a session of its own, whose relative paths start from the job's folder. That session keeps
 * the audit, and each step forks another from it. */
#include "dry_run.h"
#include "load_step.h"
#include "skip_cause.h"
#include "steps.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    AssaySession *session;
    const JobListener *listener;
    JobPlan *plan;
    guint64 id; /* in the audit; 0 until it is recorded there */
} JobRun;

/* ---- Steps ----------------------------------------------------------------------------------- */

static bool run_step(const JobRun *run, Step *step, GError **error)
{
    Workbench *workbench = run->session->core.workbench;
    g_autofree char *cause = skip_cause_find(&workbench->sql, run->plan, step);
    g_auto(StepRecord) record = audit_begin_step(workbench, run->id, step, error);
    if (!record.id)
        return false;
    step->status =
        cause ? STATUS_SKIPPED : steps_run(run->session, run->plan, step, run->listener, &record);
    return audit_end_step(workbench, &record, step->status, cause, error);
}

static AssayVerdict run_steps(JobRun *run, const char *path, GError **error)
{
    const Session *core = &run->session->core;
    JobPlan *plan = run->plan;
    g_autofree char *absolute = g_canonicalize_filename(path, core->folder);
    if (!(run->id = audit_begin_run(core->workbench, plan, absolute, error)))
        return ASSAY_FAILED;
    AssayVerdict verdict = plan->error ? ASSAY_FAILED : ASSAY_OK;
    for (guint i = 0; !plan->error && i < plan->steps->len; i++) {
        Step *step = plan->steps->pdata[i];
        if (step->is_chosen && !run_step(run, step, error))
            return ASSAY_FAILED;
        if (step->status >= STATUS_REJECTED)
            verdict =
                MAX(verdict, step->status == STATUS_FAILED ? ASSAY_FAILED : ASSAY_DATA_PROBLEM);
    }
    return audit_end_run(core->workbench, run->id, verdict ? STATUS_FAILED : STATUS_SUCCEEDED,
                         error)
               ? verdict
               : ASSAY_FAILED;
}

/* ---- Hooks ----------------------------------------------------------------------------------- */

static void note_exit(GPid child, int status, void *result)
{
    *(OptionalCount *)result = (OptionalCount){true, (guint64)status};
    g_spawn_close_pid(child);
}

static int wait_for_exit(GPid child)
{
    OptionalCount status = {0};
    g_autoptr(GMainContext) context = g_main_context_new();
    g_autoptr(GSource) watch = g_child_watch_source_new(child);
    g_source_set_callback(watch, G_SOURCE_FUNC(note_exit), &status, NULL);
    g_source_attach(watch, context);
    while (!status.is_set)
        g_main_context_iteration(context, true);
    return (int)status.value;
}

/* Starts a program in the folder, without a shell, and fails unless it exits with 0. Its input is
 * in a nameless file, so that a program that does not read it blocks nothing. */
static bool run_program(const char *folder, const char *const *arguments, const char *input,
                        GError **error)
{
    FILE *file = tmpfile();
    GPid child = 0;
    g_autoptr(GError) failure = NULL;
    if (!file || fputs(input, file) == EOF || fseek(file, 0, SEEK_SET) != 0)
        error_set(&failure, "its input cannot be written");
    else if (g_spawn_async_with_fds(folder, (char **)arguments, NULL,
                                    G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                    &child, fileno(file), STDERR_FILENO, STDERR_FILENO, &failure))
        g_spawn_check_wait_status(wait_for_exit(child), &failure);
    if (file)
        fclose(file);
    return !failure || fail(error, "%s: %s.", arguments[0], failure->message);
}

/* Returns whether they all succeeded. */
static bool run_hooks(const JobRun *run, const JobSummary *summary, bool has_failed)
{
    const Session *core = &run->session->core;
    const JobListener *listener = run->listener;
    bool ok = true;
    for (guint i = 0; i < run->plan->hooks->len; i++) {
        const Step *hook = run->plan->hooks->pdata[i];
        if (hook->kind == STEP_ON_FAILURE && !has_failed)
            continue;
        g_autofree char *input =
            listener->on_hook ? listener->on_hook(listener->context, summary) : g_strdup("");
        g_autoptr(GError) error = NULL;
        if (!run_program(core->folder, hook->arguments, input, &error)) {
            session_problem(core, "%s: %s: %s", hook->place, STEP_KIND_NAMES[hook->kind],
                            error->message);
            ok = false;
        }
    }
    return ok;
}

/* ---- A run ----------------------------------------------------------------------------------- */

static void send_loads(Sql *sql, const Rows *runs, const JobListener *listener)
{
    if (!listener->on_loads)
        return;
    g_autoptr(Rows) loads = audit_read_loads(sql, runs);
    listener->on_loads(listener->context, loads);
}

static AssayVerdict finish_run(const JobRun *run, AssayVerdict verdict)
{
    Sql *sql = &run->session->core.workbench->sql;
    const JobListener *listener = run->listener;
    g_auto(JobSummary) summary = audit_read_summary(sql, run->id);
    summary.job = run->plan->name;
    summary.has_no_steps = run->plan->error || !summary.run->count;
    if (run->id && !run->plan->error) {
        if (listener->on_summary)
            listener->on_summary(listener->context, &summary);
        send_loads(sql, summary.run, listener);
    }
    return run_hooks(run, &summary, verdict != ASSAY_OK) ? verdict : ASSAY_FAILED;
}

/* The folder's real path is used, so that stored sources do not depend on how the job was named. */
static AssaySession *fork_into_folder(const AssaySession *parent, const char *path, GError **error)
{
    const Session *core = &parent->core;
    if (!is_script_path(path) || !session_path_test(core, path, G_FILE_TEST_IS_REGULAR)) {
        error_set(error, "%s: there is no such job, which is a file that ends in .lua.", path);
        return NULL;
    }
    g_autofree char *given = g_path_get_dirname(path);
    if (g_str_equal(given, "."))
        return operation_fork(parent, core->folder);
    g_autofree char *resolved = session_path(core, given);
    g_autofree char *folder = realpath(resolved, NULL);
    if (!folder)
        error_set(error, "%s cannot be entered: %s.", given, g_strerror(errno));
    return folder ? operation_fork(parent, folder) : NULL;
}

/* A workbench that cannot be opened sets `failure`, and an empty one takes its place. The job can
 * then still be read, so that its hooks can report the failure. */
static bool open_workbench(AssaySession *session, bool is_dry_run, GError **failure, GError **error)
{
    Session *core = &session->core;
    const char *path = session->config.workbench;
    if (!is_dry_run || g_file_test(path, G_FILE_TEST_EXISTS))
        operation_open_workbench(session, true, failure);
    if (!core->workbench)
        core->workbench = workbench_open_scratch(core->budget, path, error);
    return core->workbench;
}

static AssayVerdict read_and_run(AssaySession *session, const JobOptions *options,
                                 const JobListener *listener, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!open_workbench(session, options->dry_run, &failure, error))
        return ASSAY_FAILED;
    g_autofree char *path = g_path_get_basename(options->path);
    JobScript script = {
        .path = path,
        .environment = options->env,
        .settings = operation_list(options->set),
        .groups = operation_list(options->group),
        .names = operation_list(options->only),
        .stage_rows = load_step_stage_rows,
        .context = session,
    };
    g_autoptr(JobPlan) plan = plan_read(&session->core, &script);
    const GError *problem = failure ? failure : plan->error;
    if (problem)
        session_problem(&session->core, "%s", problem->message);
    if (!plan->name || options->dry_run)
        return problem ? ASSAY_FAILED : dry_run_list(&session->core, plan, listener, error);
    JobRun run = {session, listener, plan, 0};
    AssayVerdict verdict = failure ? ASSAY_FAILED : run_steps(&run, path, error);
    /* If the audit could not get its lock, the summary can still be read. */
    cancel_end_step(session->core.budget->cancel);
    return finish_run(&run, verdict);
}

AssayVerdict job_run(AssaySession *session, const JobOptions *options, const JobListener *listener,
                     GError **error)
{
    g_autoptr(AssaySession) own = fork_into_folder(session, options->path, error);
    if (!own)
        return ASSAY_FAILED;
    /* A job's messages are read later and elsewhere, so they give the workbench's full path. */
    g_autofree char *workbench = (char *)own->config.workbench;
    own->config.workbench = g_canonicalize_filename(workbench, NULL);
    listener = listener ? listener : &(JobListener){0};
    return operation_end(own, read_and_run(own, options, listener, error), error);
}

AssayVerdict job_list_runs(AssaySession *session, const JobRunsOptions *options,
                           const JobListener *listener, GError **error)
{
    listener = listener ? listener : &(JobListener){0};
    Sql *sql = operation_open_workbench(session, false, error);
    if (!sql)
        return operation_end(session, ASSAY_FAILED, error);
    g_autoptr(Rows) runs =
        audit_find_runs(sql, options->name, options->latest ? options->latest : G_MAXINT64);
    if (!runs->count && options->name && !sql->error) {
        error_set(error, "%s has no run of a job or execution named %s.", sql->title,
                  options->name);
        return operation_end(session, ASSAY_FAILED, error);
    }
    if (!runs->count)
        session_notice(&session->core, "%s has no run of any job.", sql->title);
    for (guint i = 0; listener->on_summary && i < runs->count; i++) {
        g_auto(JobSummary) summary = audit_read_summary(sql, row_integer((Row){runs, i}, "id"));
        summary.job = row_string((Row){runs, i}, "job");
        listener->on_summary(listener->context, &summary);
    }
    send_loads(sql, runs, listener);
    return operation_end(session, ASSAY_OK, error);
}
