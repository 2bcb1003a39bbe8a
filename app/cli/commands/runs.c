#include "runs.h"

#include "cli/command.h"
#include "cli/print/grid.h"
#include "job/audit.h"

enum {
    RUNS_SHOWN = 5,
    MAX_RULES_SHOWN = 20,
};

static const char *const COUNTS[] = {"extracted", "inserted",     "updated",   "filtered",
                                     "rejected",  "initial_rows", "final_rows"};

static Style style_of(Row row)
{
    Status status = MAX(text_find(row_text(row, "status"), STATUS_NAMES), 0);
    if (status == STATUS_SUCCEEDED)
        return STYLE_PLAIN;
    return status == STATUS_CHANGED || status == STATUS_SKIPPED ? STYLE_WARNING : STYLE_FAILURE;
}

static void print_steps(const Terminal *terminal, const Rows *steps)
{
    g_autoptr(Grid) grid = grid_new(terminal, "llrrrrrrrr", 2);
    if (steps->count)
        grid_add_headings(
            grid, "step,status,extracted,inserted,updated,filtered,rejected,initial,final,seconds");
    for (guint i = 0; i < steps->count; i++) {
        Row step = {steps, i};
        grid_add(grid, STYLE_PLAIN, row_text(step, "name"));
        grid_add(grid, style_of(step), row_text(step, "status"));
        for (gsize n = 0; n < G_N_ELEMENTS(COUNTS); n++)
            grid_add(
                grid, STYLE_PLAIN,
                text_of(row_has(step, COUNTS[n]) ? COUNT_TEXT(row_count(step, COUNTS[n])) : ""));
        grid_add(grid, STYLE_FAINT,
                 row_has(step, "cause") ? text_of("") : row_text(step, "seconds"));
    }
    grid_print(grid);
    for (guint i = 0; i < steps->count; i++)
        if (row_has((Row){steps, i}, "cause"))
            terminal_line(terminal, STYLE_PLAIN, "  %s was skipped because of %s.",
                          row_string((Row){steps, i}, "name"),
                          row_string((Row){steps, i}, "cause"));
}

static void print_failed_rules(const Terminal *terminal, const Rows *rules)
{
    for (guint i = 0; i < MIN(rules->count, MAX_RULES_SHOWN); i++) {
        Row rule = {rules, i};
        guint64 count = row_count(rule, "failed_count");
        g_autoptr(GString) line = g_string_new(row_string(rule, "dataset"));
        if (row_has(rule, "column_name"))
            g_string_append_printf(line, ", %s", row_string(rule, "column_name"));
        g_string_append_printf(line, ": %s failed", row_string(rule, "rule"));
        if (count)
            g_string_append_printf(line, " in %s row%s", COUNT_TEXT(count), plural(count));
        terminal_line(terminal, STYLE_PLAIN, "  %s.", line->str);
    }
    if (rules->count > MAX_RULES_SHOWN)
        terminal_line(terminal, STYLE_PLAIN, "  And %s more.",
                      COUNT_TEXT(rules->count - MAX_RULES_SHOWN));
}

void runs_print(const Terminal *terminal, Sql *sql, Row run)
{
    bool has_environment =
        row_has(run, "environment") && !g_str_equal(row_string(run, "environment"), "default");
    terminal_line(terminal, style_of(run) ? style_of(run) : STYLE_STRONG, "%s%s%s: %s",
                  row_string(run, "job"), has_environment ? " in " : "",
                  has_environment ? row_string(run, "environment") : "", row_string(run, "status"));
    terminal_line(terminal, STYLE_FAINT, "  Execution %s, started at %.19sZ",
                  row_string(run, "execution_id"), row_string(run, "started_at"));
    g_autoptr(Rows) steps = audit_steps(sql, row_count(run, "id"));
    print_steps(terminal, steps);
    g_autoptr(Rows) rules = audit_failed_rules(sql, row_count(run, "id"));
    print_failed_rules(terminal, rules);
}

static ExitCode run(Call *call, GError **error)
{
    Sql *sql = call_open_workbench(call, false, error);
    if (!sql)
        return EXIT_FAILED;
    const char *wanted = call->arguments[0];
    bool is_table = call->output.format == FORMAT_TABLE;
    g_autoptr(Rows) runs = audit_runs(
        sql, wanted, is_table && !command_line_get(call->line, "all") ? RUNS_SHOWN : G_MAXINT64);
    if (!runs->count && wanted && !sql->error) {
        error_set(error, "%s has no run of a job or execution named %s.", sql->title, wanted);
        return EXIT_FAILED;
    }
    if (!runs->count)
        session_notice(call->session, "%s has no run of any job.", sql->title);
    for (guint i = 0; is_table && i < runs->count; i++) {
        fputs(i ? "\n" : "", call->output.terminal.stream);
        runs_print(&call->output.terminal, sql, (Row){runs, i});
    }
    if (!is_table) {
        g_autoptr(Rows) loads = audit_loads(sql, runs);
        print_rows(&call->output, loads);
    }
    return call_conclude(call, error);
}

const Command RUNS_COMMAND = {
    .name = "runs",
    .usage = "[JOB|EXECUTION]",
    .max_arguments = 1,
    .options = OPTIONS_ALL | OPTIONS_OUTPUT,
    .summary = "List the runs of jobs, with their audit",
    .details = "A table has the last five, and --all or any other format has them all. A run that\n"
               "was killed, or is still going, is unfinished.",
    .examples = "assay runs\n"
                "assay runs --format csv",
    .run = run,
};
