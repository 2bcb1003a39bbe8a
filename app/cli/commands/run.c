#include "cli/print/plan.h"
#include "cli/steps.h"
#include "cli/streams.h"
#include "job/hook.h"
#include "job/publish_guard.h"
#include "runs.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    SUMMARY_WIDTH = 1000 /* so that no line of it is broken */
};

typedef struct {
    Call *call;
    Plan *plan;
    guint64 id; /* in the audit; 0 until it is there */
} Run;

static bool run_step(const Run *run, Step *step, GError **error)
{
    Call *call = run->call;
    Workbench *workbench = call->session->workbench;
    const Step *obstacle = plan_find_obstacle(run->plan, step);
    g_autofree char *cause = obstacle ? g_strdup(obstacle->name)
                             : g_str_equal(step->kind, "publish")
                                 ? gate_find_cause(&workbench->sql, run->plan, step)
                                 : NULL;
    guint64 id = audit_begin_step(workbench, run->id, step, error);
    if (!id)
        return false;
    LoadCounts counts = NO_COUNTS;
    step->status = cause ? STATUS_SKIPPED : step_run(call, run->plan, step, id, &counts);
    return audit_end_step(workbench, id, step->status, &counts, cause, error);
}

static ExitCode run_steps(Run *run, const char *path, GError **error)
{
    Workbench *workbench = run->call->session->workbench;
    Plan *plan = run->plan;
    if (!(run->id = audit_begin_run(workbench, plan, path, error)))
        return EXIT_FAILED;
    ExitCode code = plan->failure ? EXIT_FAILED : EXIT_DONE;
    for (guint i = 0; !plan->failure && i < plan->steps->len; i++) {
        Step *step = &g_array_index(plan->steps, Step, i);
        if (step->is_chosen && !run_step(run, step, error))
            return EXIT_FAILED;
        if (step->status >= STATUS_REJECTED)
            code = MAX(code, step->status == STATUS_FAILED ? EXIT_FAILED : EXIT_DATA_PROBLEM);
    }
    return audit_end_run(workbench, run->id, code ? STATUS_FAILED : STATUS_SUCCEEDED, error)
               ? code
               : EXIT_FAILED;
}

static void print_summary(const Run *run, const Terminal *terminal)
{
    Sql *sql = &run->call->session->workbench->sql;
    g_autoptr(Rows) found = audit_run(sql, run->id);
    if (found->count)
        runs_print(terminal, sql, (Row){found, 0});
    else
        terminal_line(terminal, STYLE_FAILURE, "%s: failed", run->plan->job);
    if (run->plan->failure || !found->count)
        terminal_line(terminal, STYLE_PLAIN,
                      "  No step ran, because of a fault in the job or its workbench.");
}

static void print_results(const Run *run)
{
    Call *call = run->call;
    if (call->output.format == FORMAT_TABLE) {
        fputc('\n', call->output.terminal.stream);
        print_summary(run, &call->output.terminal);
        return;
    }
    g_autoptr(Rows) found = audit_run(&call->session->workbench->sql, run->id);
    g_autoptr(Rows) loads = audit_loads(&call->session->workbench->sql, found);
    print_rows(&call->output, loads);
}

static ExitCode run_hooks(const Run *run, ExitCode code)
{
    char *summary = NULL;
    gsize length = 0;
    FILE *stream = open_memstream(&summary, &length);
    print_summary(run, &(Terminal){stream, .width = SUMMARY_WIDTH});
    fclose(stream);
    fflush(stdout);
    ExitCode worst = code;
    for (guint i = 0; i < run->plan->hooks->len; i++) {
        const Step *hook = &g_array_index(run->plan->hooks, Step, i);
        g_auto(GStrv) command = step_get_all(hook, "argument");
        g_autoptr(GError) error = NULL;
        if (!code && !g_str_equal(hook->kind, "on_finish"))
            continue;
        /* The program writes to standard error too, after what the job has written. */
        streams_drain();
        if (!hook_run(command, (Text){summary, length}, &error)) {
            call_complain(run->call, "%s: %s: %s", step_get(hook, "place"), hook->kind,
                          error->message);
            worst = EXIT_FAILED;
        }
    }
    free(summary);
    return worst;
}

/* Its steps open the workbench again, from the job's folder. One that cannot be opened still lets
 * the job be read, so that its failure can be mailed. */
static bool enter_folder(Call *call, CommandLine *line, GError **failure, GError **error)
{
    g_autofree char *workbench = g_canonicalize_filename(call_workbench_path(call), NULL);
    g_autofree char *folder = g_path_get_dirname(call->arguments[0]);
    if (!is_script_path(call->arguments[0]) ||
        !g_file_test(call->arguments[0], G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s: there is no such job, which is a file that ends in .lua.",
                    call->arguments[0]);
    if (g_chdir(folder) != 0)
        return fail(error, "%s cannot be entered: %s.", folder, g_strerror(errno));
    g_free((char *)call->assay->config.workbench);
    call->assay->config.workbench = g_strdup(workbench);
    bool is_dry = command_line_get(line, "dry-run");
    if (!is_dry || g_file_test(workbench, G_FILE_TEST_EXISTS))
        call_open_workbench(call, true, failure);
    if (!call->session->workbench)
        call->session->workbench = workbench_open_scratch(call->session->budget, workbench, error);
    return call->session->workbench;
}

static Plan *read_plan(Call *call, const char *path)
{
    g_auto(GStrv) settings = command_line_get_all(call->line, "set");
    g_auto(GStrv) groups = command_line_get_all(call->line, "group");
    g_auto(GStrv) names = command_line_get_all(call->line, "only");
    JobScript script = {path,
                        command_line_get(call->line, "env"),
                        (const char *const *)settings,
                        (const char *const *)groups,
                        (const char *const *)names,
                        step_stage_rows,
                        call};
    Plan *plan = plan_read(call->session, &script);
    for (guint i = 0; !plan->failure && i < plan->steps->len; i++)
        step_check(call, &g_array_index(plan->steps, Step, i), &plan->failure);
    return plan;
}

static ExitCode run(Call *call, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!enter_folder(call, (CommandLine *)call->line, &failure, error))
        return EXIT_FAILED;
    g_autofree char *path = g_path_get_basename(call->arguments[0]);
    g_autoptr(Plan) plan = read_plan(call, path);
    if (failure || plan->failure)
        call_complain(call, "%s", (failure ? failure : plan->failure)->message);
    if (!plan->job || command_line_get(call->line, "dry-run"))
        return failure || plan->failure ? EXIT_FAILED : plan_print(call, plan, error);
    Run job = {call, plan, 0};
    ExitCode code = failure ? EXIT_FAILED : run_steps(&job, path, error);
    if (job.id && !plan->failure)
        print_results(&job);
    return run_hooks(&job, code);
}

const Command RUN_COMMAND = {
    .name = "run",
    .usage = "JOB.lua",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = OPTIONS_JOB | OPTIONS_SCRIPT | OPTIONS_OUTPUT,
    .summary = "Run a job: loads, checks and exports, with an audit",
    .details =
        "A job can read files, reach servers and start programs, so trust it as you would a\n"
        "shell script. Its paths are relative to its own folder.",
    .examples = "assay run job.lua --dry-run\n"
                "assay run job.lua --group staging",
    .run = run,
};
