#include "steps.h"

#include "base/name.h"
#include "importers/mssql/address.h"
#include "store/load/dataset_name.h"
#include "store/settings.h"

#include <errno.h>

#define OPTIONS_OF_LOADS (OPTIONS_PROFILE | OPTIONS_WARNINGS | OPTIONS_RAW)

/* These two are no commands of their own. */
static const Command LOAD_STEP = {"load", "SOURCE", 1, 1,
                                  .options = OPTIONS_OF_LOADS | OPTIONS_SOURCE | OPTIONS_READING};
static const Command DERIVE_STEP = {"derive", "", 0, 0,
                                    .options = OPTIONS_OF_LOADS | OPTIONS_NAMING | OPTIONS_READING};

static const Command *const COMMANDS[] = {&LOAD_STEP,        &DERIVE_STEP,     &CHECK_COMMAND,
                                          &DISCOVER_COMMAND, &DIFF_COMMAND,    &EXPORT_COMMAND,
                                          &REPORT_COMMAND,   &PUBLISH_COMMAND, &PRUNE_COMMAND};

/* The job's own fields are among the advice, since a mistyped one comes here too. */
static bool refuse_field(const Command *command, const char *name, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "name", "group", "after", NULL);
    if (!command->run)
        g_strv_builder_add_many(builder, command == &LOAD_STEP ? "source" : "sql", "key", "mode",
                                "where", "error_file", "surrogate", "history", "audit", "as_of",
                                NULL);
    for (const OldOption *option = OPTIONS; option->name; option++)
        if (option->group & command->options) {
            g_autofree char *field = g_strdelimit(g_strdup(option->name), "-", '_');
            g_strv_builder_add(builder, field);
        }
    g_auto(GStrv) known = g_strv_builder_end(builder);
    g_autofree char *field = g_strdelimit(g_strdup(name), "-", '_');
    g_autofree char *advice = name_advice(field, (const char *const *)known);
    return fail(error, "%s has no field %s.%s", command->name, field, advice);
}

static bool add_option(CommandLine *line, const Command *command, const char *given, GError **error)
{
    g_autofree char *name = g_strndup(given, strcspn(given, "="));
    const char *value = strchr(given, '=');
    const OldOption *option = option_find(text_of(name), command->options);
    if (!option)
        return refuse_field(command, name, error);
    if (!option->placeholder != !value)
        return fail(error, "%s takes %s.", g_strdelimit(name, "-", '_'),
                    value ? "true or false" : "a value");
    command_line_add(line, name, value ? value + 1 : NULL);
    return true;
}

static bool build_line(StepCall *inner, const Call *outer, const Step *step, const char *more,
                       GError **error)
{
    g_auto(GStrv) arguments = step_get_all(step, "argument");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, step->kind);
    g_strv_builder_addv(words, (const char **)arguments);
    g_strv_builder_add_many(words, more, NULL);
    inner->line = (CommandLine){g_strv_builder_end(words), g_ptr_array_new_with_free_func(g_free)};
    g_auto(GStrv) inherited = command_line_select(outer->line, OPTIONS_GLOBAL | OPTIONS_SCRIPT);
    for (int i = 0; inherited[i]; i++)
        g_ptr_array_add(inner->line.given, g_strdup(inherited[i]));
    g_auto(GStrv) options = step_get_all(step, "option");
    for (int i = 0; options[i]; i++)
        if (!add_option(&inner->line, inner->command, options[i], error))
            return false;
    for (int i = 0; arguments[i]; i++)
        if (address_shows_password(arguments[i]))
            return fail(
                error, "a password in a job would be kept wherever the job is.\n"
                       "  Put the address or connection string in a variable, and write env:NAME.");
    guint count = g_strv_length(inner->line.words) - 1;
    return (count >= inner->command->min_arguments && count <= inner->command->max_arguments) ||
           fail(error, "%s takes %s.", step->kind,
                *inner->command->usage ? inner->command->usage : "only named fields");
}

bool step_call_init(StepCall *inner, const Call *outer, const Step *step, const char *more,
                    GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        inner->command = g_str_equal(COMMANDS[i]->name, step->kind) ? COMMANDS[i] : inner->command;
    if (!build_line(inner, outer, step, more, error) ||
        !call_parse(&inner->call, inner->command, &inner->line, error) ||
        !command_line_apply(&inner->line, SOURCE_OPTIONS, &inner->source, error) ||
        !command_line_apply(&inner->line, NO_ROWS_OPTION, &inner->source, error))
        return false;
    inner->call.assay = operation_fork(outer->assay, NULL);
    inner->call.session = &inner->call.assay->core;
    inner->call.session->skips_warnings = command_line_get(&inner->line, "no-warnings");
    if (inner->call.config.timeout > 0)
        inner->call.session->script_seconds = inner->call.config.timeout;
    /* Standard output is then for the audit alone. */
    if (outer->output.format != FORMAT_TABLE)
        inner->call.output.terminal = terminal_open(stderr);
    return true;
}

void step_call_clear(StepCall *inner)
{
    call_clear(&inner->call);
    options_clear(SOURCE_OPTIONS, &inner->source);
    if (inner->line.given)
        command_line_clear(&inner->line);
}

bool step_check(const Call *call, const Step *step, GError **error)
{
    g_auto(StepCall) inner = {0};
    if (step_call_init(&inner, call, step, NULL, error)) {
        g_autoptr(Settings) settings = settings_merge(NULL, &inner.source.reading, NULL, error);
        if (settings && (!inner.source.as || dataset_name_check(inner.source.as, NULL, error)))
            return true;
    }
    g_prefix_error(error, "%s: ", step_get(step, "place"));
    return false;
}

static bool make_folders(const Call *call, const Step *step, GError **error)
{
    const char *paths[] = {step_get(step, "error_file"), command_line_get(call->line, "output"),
                           command_line_get(call->line, "failed-rows"),
                           command_line_get(call->line, "changed-rows")};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *folder = paths[i] ? g_path_get_dirname(paths[i]) : NULL;
        if (folder && g_mkdir_with_parents(folder, 0777) != 0)
            return fail(error, "%s cannot be made: %s.", folder, g_strerror(errno));
    }
    return true;
}

/* A check is skipped if a load that it is known to read has failed. But a rule's function may run
 * any SQL, and must not be given the night before in place of such a load. */
static GStrv list_stale_datasets(const Plan *plan, const Step *step)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const Step *earlier = (const Step *)plan->steps->data; earlier < step; earlier++)
        if (earlier->status >= STATUS_CHECK_FAILED && step_get(earlier, "dataset"))
            g_strv_builder_add(names, step_get(earlier, "dataset"));
    return g_strv_builder_end(names);
}

static Status run_command(Call *call, const Plan *plan, const Step *step, const char *more,
                          guint64 audit_id, LoadCounts *counts)
{
    g_autoptr(GError) error = NULL;
    g_auto(StepCall) inner = {0};
    bool is_ready =
        step_call_init(&inner, call, step, more, &error) && make_folders(&inner.call, step, &error);
    g_auto(GStrv) stale_datasets = list_stale_datasets(plan, step);
    inner.call.session->stale_datasets = (const char *const *)stale_datasets;
    Status status = STATUS_FAILED;
    if (is_ready && step_is_load(step)) {
        status = step_load(&inner, plan, step, audit_id, counts, &error);
    } else if (is_ready) {
        ExitCode code = inner.command->run(&inner.call, &error);
        Status problem = inner.command == &DIFF_COMMAND ? STATUS_CHANGED : STATUS_CHECK_FAILED;
        status =
            code == EXIT_DONE ? STATUS_SUCCEEDED : (code == EXIT_FAILED ? STATUS_FAILED : problem);
    }
    fflush(stdout);
    if (error)
        call_complain(is_ready ? &inner.call : call, "%s: %s: %s", step_get(step, "place"),
                      step->name, error->message);
    return status;
}

/* A first load has nothing to be compared with, which in a job is no failure. */
static bool has_baseline(Call *call, const char *dataset)
{
    Sql *sql = &call->session->workbench->sql;
    g_autoptr(Snapshot) load = snapshot_find(sql, dataset, NULL);
    g_autoptr(Snapshot) baseline = load ? snapshot_baseline(sql, load) : NULL;
    if (load && !baseline)
        session_notice(call->session, "%s has no baseline to be compared with.", load->title);
    return !load || baseline;
}

/* With no dataset named, it compares what this run has loaded. */
static Status run_diff(Call *call, const Plan *plan, const Step *step)
{
    g_auto(GStrv) named = step_get_all(step, "argument");
    if (named[0])
        return named[1] || has_baseline(call, named[0])
                   ? run_command(call, plan, step, NULL, 0, NULL)
                   : STATUS_SUCCEEDED;
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_extend(waiting, plan->loads, NULL, NULL);
    g_autoptr(GPtrArray) loads = snapshots_take_round(waiting);
    Status worst = STATUS_SUCCEEDED;
    for (guint i = 0; i < loads->len && !session_is_cancelled(call->session); i++) {
        const char *dataset = ((const Snapshot *)loads->pdata[i])->dataset;
        Status status = has_baseline(call, dataset)
                            ? run_command(call, plan, step, dataset, 0, NULL)
                            : STATUS_SUCCEEDED;
        worst = MAX(worst, status);
    }
    return worst;
}

Status step_run(Call *call, const Plan *plan, const Step *step, guint64 audit_id,
                LoadCounts *counts)
{
    return g_str_equal(step->kind, "diff") ? run_diff(call, plan, step)
                                           : run_command(call, plan, step, NULL, audit_id, counts);
}
