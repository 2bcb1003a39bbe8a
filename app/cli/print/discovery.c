#include "discovery.h"

#include "api/discover.h"
#include "grid.h"
#include "numbers.h"
#include "store/reports.h"

const char *const HYPOTHESIS_OPTIONS[] = {"key", "dependency", "inclusion"};

enum {
    RESULTS_SHOWN = 8,
    KEYS_SHOWN = 4,
    VALUE_WIDTH = 24,
};

bool discovery_read_scope(const Call *call, DiscoveryScope *scope, GError **error)
{
    *scope = DEFAULT_DISCOVERY_SCOPE;
    const char *most = command_line_get(call->line, "max-columns");
    guint64 count = G_MAXUINT;
    if (most && !g_str_equal(most, "all") &&
        !g_ascii_string_to_unsigned(most, 10, 1, G_MAXINT, &count, NULL))
        return fail(error, "--max-columns %s: must be a whole number from 1, or all.", most);
    scope->max_columns = most ? (guint)count : scope->max_columns;
    const char *only = command_line_get(call->line, "only");
    g_auto(GStrv) kinds = only ? g_strsplit(*only ? only : ",", ",", 0) : NULL;
    if (only)
        memset(scope->finds, false, sizeof scope->finds);
    for (int i = 0; kinds && kinds[i]; i++) {
        int kind = text_find(text_trim(text_of(kinds[i])), DISCOVERY_KIND_NAMES);
        if (kind < 0)
            return fail(error, "--only %s: must be some of keys, dependencies, inclusions.", only);
        scope->finds[kind] = true;
    }
    return call_read_number(call, "strength", 0.01, 1, &scope->strength, error);
}

bool discovery_run(Call *call, const GPtrArray *snapshots, const DiscoveryScope *scope,
                   bool shows_all, GError **error)
{
    Sql *sql = &call->session->workbench->sql;
    if (!discover(call->session, snapshots, scope, error))
        return false;
    progress_bar_erase(&call->bar);
    const Terminal *terminal = &call->output.terminal;
    for (guint i = 0; call->output.format == FORMAT_TABLE && i < snapshots->len; i++) {
        const Snapshot *snapshot = snapshots->pdata[i];
        if (snapshot->is_sample)
            continue;
        fputs(i ? "\n" : "", terminal->stream);
        terminal_line(terminal, STYLE_STRONG, "%s: %s row%s", snapshot->title,
                      COUNT_TEXT(snapshot->row_count), plural(snapshot->row_count));
        discovery_print(terminal, sql, snapshot, scope, shows_all);
    }
    if (scope->finds[DISCOVER_INCLUSIONS] &&
        !sql_run(sql, "SELECT is_complete FROM assay_search ORDER BY run DESC, is_complete",
                 NULL) &&
        snapshots->len)
        call_complain(
            call,
            "the inclusions onto composite keys are not complete: there were too many candidates, so only"
            " columns named like a primary key's were tried.\n  Fewer datasets or a lower --max-columns bound it.");
    return sql_check(sql, error);
}

/* A JSON array of names or values, with commas between them. */
static void append_list(GString *out, Sql *sql, const char *array, int width)
{
    g_autoptr(Rows) items =
        sql_rows(sql, "SELECT value FROM json_each(?)", SQL_VALUES(sql_text(array)));
    for (guint i = 0; i < items->count; i++) {
        g_autofree char *text = format_value(row_text((Row){items, i}, "value"), width);
        g_string_append_printf(out, "%s%s", i ? ", " : "",
                               row_has((Row){items, i}, "value") ? text : "(null)");
    }
    g_string_append(out, items->count || !array ? "" : "(nothing)");
}

static char *describe(Sql *sql, Row result)
{
    GString *text = g_string_new(NULL);
    append_list(text, sql, row_string(result, "columns"), G_MAXINT16);
    if (row_has(result, "dependent"))
        g_string_append_printf(text, " → %s", row_string(result, "dependent"));
    if (row_has(result, "parent_dataset")) {
        g_string_append_printf(text, " → %s%s%s (", row_string(result, "parent_dataset"),
                               row_has(result, "outdated_version") ? "@" : "",
                               row_text(result, "outdated_version").bytes);
        append_list(text, sql, row_string(result, "parent_columns"), G_MAXINT16);
        g_string_append_c(text, ')');
    }
    return g_string_free(text, false);
}

static char *describe_violation(Sql *sql, Row violation)
{
    GString *text = g_string_new(NULL);
    append_list(text, sql, row_string(violation, "key_values"), VALUE_WIDTH);
    if (row_has(violation, "usual_count") && row_has(violation, "key_values")) {
        g_autofree char *value = format_value(row_text(violation, "dependent_value"), VALUE_WIDTH);
        g_autofree char *usual = format_value(row_text(violation, "usual_value"), VALUE_WIDTH);
        /* SSIS tells neither the row nor its value. */
        const char *missing = row_count(violation, "first_row") ? "(null)" : "another";
        g_string_append_printf(text, " → %s, not %s",
                               row_has(violation, "dependent_value") ? value : missing,
                               row_has(violation, "usual_value") ? usual : "(null)");
    }
    return g_string_free(text, false);
}

static char *describe_breach(Row result, DiscoveryKind kind)
{
    static const char *const nouns[] = {"repeat", "violation", "orphan"};
    guint64 count = row_count(result, "breach_count");
    return g_strdup_printf("%s %s%s", COUNT_TEXT(count), nouns[kind], plural(count));
}

static const char *strength_of(char *buffer, Row result)
{
    guint64 checked = row_count(result, "checked_count");
    guint64 breaches = row_count(result, "breach_count");
    return breaches ? format_share(buffer, checked - breaches, checked)
                    : (checked ? "exact" : "no rows");
}

static void add_result(Grid *grid, Sql *sql, Row result, DiscoveryKind kind)
{
    g_autofree char *text = describe(sql, result);
    grid_add(grid, STYLE_PLAIN, text_of(text));
    grid_add(grid, STYLE_PLAIN, text_of(strength_of((char[FIGURE_SIZE]){0}, result)));
    g_autoptr(GString) remark = text_copy(row_text(result, "remark"));
    if (row_count(result, "breach_count")) {
        g_autofree char *breach = describe_breach(result, kind);
        g_string_append_printf(remark, "%s%s", remark->len ? "; " : "", breach);
        g_autoptr(Rows) worst = report_violations(sql, result, 1);
        g_autofree char *example = worst->count ? describe_violation(sql, (Row){worst, 0}) : NULL;
        if (example && *example)
            g_string_append_printf(remark, ", like %s", example);
    }
    grid_add(grid, STYLE_FAINT, text_of(remark->str));
}

static void print_kind(const Terminal *terminal, Sql *sql, const Snapshot *snapshot,
                       DiscoveryKind kind, bool shows_all)
{
    static const char *const titles[] = {"Keys", "Dependencies", "References"};
    static const char *const folded[] = {"", "following from a key or a constant",
                                         "seemingly accidental"};
    g_autoptr(Rows) search = report_search(sql, snapshot->id, DISCOVERY_KIND_NAMES[kind]);
    if (!search->count)
        return;
    Row counts = {search, 0};
    guint64 notable = row_count(counts, "notable_count");
    guint64 others = row_count(counts, "total") - notable;
    guint64 most = kind == DISCOVER_KEYS
                       ? KEYS_SHOWN
                       : (kind == DISCOVER_DEPENDENCIES ? RESULTS_SHOWN : notable);
    /* SSIS was asked for its inclusions, so they are no accidents. */
    shows_all |= snapshot->is_imported && kind == DISCOVER_INCLUSIONS;
    guint64 shown = shows_all ? notable + others : MIN(notable, most);
    const char *limit = snapshot->is_imported ? " (those that SSIS was asked for)"
                                              : " (not complete for composite keys)";
    terminal_line(terminal, STYLE_STRONG, "  %s%s%s", titles[kind],
                  notable + others ? "" : ": none", row_count(counts, "is_complete") ? "" : limit);
    g_autoptr(Rows) results =
        report_discoveries(sql, snapshot->id, DISCOVERY_KIND_NAMES[kind], shown);
    g_autoptr(Grid) grid = grid_new(terminal, "frf", 4);
    for (guint i = 0; i < results->count; i++)
        add_result(grid, sql, (Row){results, i}, kind);
    grid_print(grid);
    g_autoptr(GString) rest = g_string_new(NULL);
    if (shown < notable)
        g_string_append_printf(rest, "%s more%s", COUNT_TEXT(notable - shown),
                               others ? ", and " : "");
    if (others && !shows_all)
        g_string_append_printf(rest, "%s %s", COUNT_TEXT(others), folded[kind]);
    if (rest->len)
        terminal_line(terminal, STYLE_FAINT, "    Not shown: %s", rest->str);
}

void discovery_print(const Terminal *terminal, Sql *sql, const Snapshot *snapshot,
                     const DiscoveryScope *scope, bool shows_all)
{
    for (DiscoveryKind kind = 0; kind < DISCOVERY_KIND_COUNT; kind++)
        if (!scope || scope->finds[kind])
            print_kind(terminal, sql, snapshot, kind, shows_all);
}

void discovery_print_one(const Terminal *terminal, Sql *sql, guint64 snapshot_id,
                         DiscoveryKind kind)
{
    g_autoptr(Rows) results = report_discoveries(sql, snapshot_id, DISCOVERY_KIND_NAMES[kind], 1);
    if (!results->count)
        return;
    Row result = {results, 0};
    g_autofree char *text = describe(sql, result);
    g_autofree char *breach = describe_breach(result, kind);
    terminal_line(terminal, STYLE_STRONG, "%s: strength %.6g, %s in %s row%s", text,
                  row_real(result, "strength"), breach,
                  COUNT_TEXT(row_count(result, "checked_count")),
                  plural(row_count(result, "checked_count")));
    g_autoptr(Rows) violations = report_violations(sql, result, G_MAXINT);
    g_autoptr(Grid) grid = grid_new(terminal, "rrf", 2);
    if (violations->count)
        grid_add_headings(grid, "rows,first row,values");
    for (guint i = 0; i < violations->count; i++) {
        Row violation = {violations, i};
        g_autofree char *values = describe_violation(sql, violation);
        grid_add(grid, STYLE_PLAIN, text_of(COUNT_TEXT(row_count(violation, "count"))));
        grid_add(grid, STYLE_FAINT, row_text(violation, "first_row"));
        grid_add(grid, STYLE_PLAIN, text_of(values));
    }
    grid_print(grid);
}
