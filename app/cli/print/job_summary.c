#include "job_summary.h"

#include "grid.h"
#include "store/sql.h"

enum {
    MAX_RULES_SHOWN = 20,
};

static const char *const COUNTS[] = {"extracted", "inserted",     "updated",   "filtered",
                                     "rejected",  "initial_rows", "final_rows"};

static Style style_of(Row row)
{
    Text status = row_text(row, "status");
    if (text_equal(status, text_of("succeeded")))
        return STYLE_PLAIN;
    bool is_harmless = text_find(status, (const char *const[]){"changed", "skipped", NULL}) >= 0;
    return is_harmless ? STYLE_WARNING : STYLE_FAILURE;
}

/* The cause is the name of an earlier step, or else a phrase. */
static void print_skip_cause(const Terminal *terminal, const Rows *steps, guint skipped)
{
    const char *name = row_string((Row){steps, skipped}, "name");
    const char *cause = row_string((Row){steps, skipped}, "cause");
    for (guint i = skipped; i-- > 0;) {
        const char *status = row_string((Row){steps, i}, "status");
        if (g_strcmp0(row_string((Row){steps, i}, "name"), cause) != 0)
            continue;
        terminal_line(terminal, STYLE_PLAIN, "  %s was skipped because the step %s %s%s%s.", name,
                      cause, g_str_equal(status, "skipped") ? "was " : "", status,
                      g_str_equal(status, "rejected") ? " lines" : "");
        return;
    }
    terminal_line(terminal, STYLE_PLAIN, "  %s was skipped because of %s.", name, cause);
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
                text_of(row_has(step, COUNTS[n]) ? COUNT_TEXT(row_integer(step, COUNTS[n])) : ""));
        grid_add(grid, STYLE_FAINT,
                 row_has(step, "cause") ? text_of("") : row_text(step, "seconds"));
    }
    grid_print(grid);
    for (guint i = 0; i < steps->count; i++)
        if (row_has((Row){steps, i}, "cause"))
            print_skip_cause(terminal, steps, i);
}

static void print_failed_rules(const Terminal *terminal, const Rows *rules)
{
    for (guint i = 0; i < MIN(rules->count, MAX_RULES_SHOWN); i++) {
        Row rule = {rules, i};
        guint64 count = row_integer(rule, "failed_count");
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

static void print_heading(const Terminal *terminal, Row run)
{
    bool has_environment =
        row_has(run, "environment") && !g_str_equal(row_string(run, "environment"), "default");
    terminal_line(terminal, style_of(run) ? style_of(run) : STYLE_STRONG, "%s%s%s: %s",
                  row_string(run, "job"), has_environment ? " in " : "",
                  has_environment ? row_string(run, "environment") : "", row_string(run, "status"));
    terminal_line(terminal, STYLE_FAINT, "  Execution %s, started at %.19sZ",
                  row_string(run, "execution_id"), row_string(run, "started_at"));
}

void job_summary_print(const Terminal *terminal, const JobSummary *summary)
{
    if (summary->run->count)
        print_heading(terminal, (Row){summary->run, 0});
    else
        terminal_line(terminal, STYLE_FAILURE, "%s: failed", summary->job);
    print_steps(terminal, summary->steps);
    print_failed_rules(terminal, summary->failed_rules);
    if (summary->has_no_steps)
        terminal_line(terminal, STYLE_PLAIN,
                      "  No step ran, because of an error in the job or its workbench.");
}
