#include "drill_down.h"

#include "base/name.h"
#include "condition.h"
#include "given_constraint.h"
#include "reports.h"
#include "script/scripts.h"
#include "table/selection.h"
#include "table/value_test.h"

typedef struct {
    const Drill *drill;
    LoadedTable *table;
    guint column;
    RowSet *rows;   /* those that are left */
    Groups *groups; /* that are to stand together; or NULL */
} Digging;

/* Takes the set, which is NULL after a failure. */
static bool narrow(Digging *digging, RowSet *taken)
{
    g_autofree RowSet *rows = taken;
    if (rows)
        row_set_apply(digging->rows, SET_BOTH, rows);
    return rows;
}

/* The profile's last pattern stands for whatever its others do not match. */
static bool narrow_to_pattern(Digging *digging, Row column, GError **error)
{
    Text wanted = text_of(digging->drill->pattern);
    g_autoptr(Rows) patterns =
        report_list(&digging->table->session->workbench->sql, column, LIST_PATTERNS, G_MAXINT);
    Row last = {patterns, patterns->count - 1};
    bool is_the_rest =
        patterns->count && !row_has(last, "example") && text_equal(row_text(last, "value"), wanted);
    for (guint i = 0; is_the_rest && i < last.index; i++) {
        g_autofree RowSet *others = select_matching(digging->table, digging->column,
                                                    row_text((Row){patterns, i}, "value"), error);
        if (!others)
            return false;
        row_set_apply(digging->rows, SET_ONLY_FIRST, others);
    }
    return narrow(digging, select_matching(digging->table, digging->column, wanted, error));
}

static bool narrow_by_column(Digging *digging, GError **error)
{
    const Drill *drill = digging->drill;
    LoadedTable *table = digging->table;
    guint column = digging->column;
    guint64 length = 0;
    if (drill->length &&
        !g_ascii_string_to_unsigned(drill->length, 10, 0, G_MAXINT64, &length, NULL))
        return fail(error, "--length %s: must be a whole number.", drill->length);
    ValueType type = table->column_types[column].spec.widest;
    if (drill->outliers && !type_is_number(type) && !type_is_temporal(type))
        return fail(error, "%s holds %s, and only numbers, dates and times have outliers.",
                    table->names[column], TYPE_NAMES[type]);
    table->is_wanted[column] = true;
    if (!loaded_table_load(table, NULL, error))
        return false;
    if (drill->nulls)
        narrow(digging, encoded_column_null_rows(table->encoded_columns[column]));
    if (drill->misfits)
        narrow(digging, encoded_column_invalid_rows(table->encoded_columns[column]));
    if (drill->outliers)
        narrow(digging, select_outliers(table, column));
    if (drill->value)
        narrow(digging, select_value(table, column, text_of(drill->value)));
    if (drill->length)
        narrow(digging, select_length(table, column, length));
    g_autoptr(Rows) profile =
        report_columns(&table->session->workbench->sql, table->snapshot, column + 1);
    return !drill->pattern || !profile->count ||
           narrow_to_pattern(digging, (Row){profile, 0}, error);
}

static void narrow_to_repeats(Digging *digging, const LoadedTable *table, const ColumnList *columns)
{
    g_clear_pointer(&digging->groups, groups_free);
    digging->groups = groups_by_columns(table, columns);
    groups_renumber(digging->groups);
    narrow(digging, select_repeated(digging->groups));
}

static bool narrow_to_duplicates(Digging *digging, GError **error)
{
    LoadedTable *table = digging->table;
    g_autofree ColumnList *columns = column_list_with_capacity(table->column_count);
    for (guint i = 0; i < table->column_count; i++)
        if (!digging->drill->column || i == digging->column)
            columns->columns[columns->count++] = i;
    loaded_table_want(table, columns);
    if (!loaded_table_load(table, NULL, error))
        return false;
    narrow_to_repeats(digging, table, columns);
    /* As in assay_duplicates, null is no value of a column. */
    return !digging->drill->column || narrow(digging, select_filled(table, columns));
}

static bool narrow_to_violations(Digging *digging, DiscoveryKind kind, GError **error)
{
    g_autoptr(Hypothesis) asked =
        hypothesis_parse(digging->table->session, digging->table->snapshot, kind,
                         digging->drill->hypotheses[kind], error);
    if (!asked)
        return false;
    LoadedTable *table = digging->table;
    LoadedTable *other = kind == DISCOVER_INCLUSIONS ? asked->cache->tables[1].loaded : table;
    loaded_table_want(table, asked->columns);
    if (kind != DISCOVER_KEYS)
        loaded_table_want(other, asked->others);
    if (!loaded_table_load(table, NULL, error) || !loaded_table_load(other, NULL, error))
        return false;
    if (kind == DISCOVER_KEYS)
        narrow_to_repeats(digging, table, asked->columns);
    else if (kind == DISCOVER_DEPENDENCIES)
        narrow(digging, select_violations(table, asked->columns, asked->others->columns[0]));
    else
        narrow(digging, select_orphans(table, asked->columns, other, asked->others, NULL));
    return true;
}

static bool narrow_by_condition(Digging *digging, GError **error)
{
    LoadedTable *table = digging->table;
    g_autoptr(Condition) condition = condition_new(table, digging->drill->where, error);
    if (!condition || !conditions_evaluate(table, &condition, 1, error))
        return false;
    query_catalog_tell(condition->catalog, table->session->on_notice, table->session->listener);
    if (!condition->error)
        return narrow(digging, g_steal_pointer(&condition->true_rows));
    g_propagate_error(error, g_steal_pointer(&condition->error));
    return false;
}

static Rows *find_findings(const Digging *digging, GError **error)
{
    const LoadedTable *table = digging->table;
    Sql *sql = &table->session->workbench->sql;
    const char *column = digging->drill->column ? table->names[digging->column] : NULL;
    g_autoptr(Rows) findings = report_rule(sql, table->snapshot->id, digging->drill->rule, column);
    Row first = {findings, 0};
    /* A profile's warnings are made without the rows. */
    if (findings->count && text_equal(row_text(first, "file"), text_of("built-in")) &&
        !row_count(first, "has_rows")) {
        if (!scripts_run_built_in_rules(table->session, table->snapshot, true, NULL, error))
            return NULL;
        rows_free(findings);
        findings = report_rule(sql, table->snapshot->id, digging->drill->rule, column);
    }
    if (findings->count)
        return g_steal_pointer(&findings);
    g_autoptr(Rows) failures = report_failures(sql, table->snapshot->id, column);
    g_auto(GStrv) names = rows_strings(failures, "rule");
    g_autofree char *advice = name_advice(digging->drill->rule, (const char *const *)names);
    error_set(error, "%s has no finding of a rule named %s%s%s.%s", table->snapshot->title,
              digging->drill->rule, column ? " on " : "", column ? column : "", advice);
    return NULL;
}

/* A rule that is a query has rows of its own, which go to `own_rows`. */
static bool narrow_to_failures(Digging *digging, Cursor **own_rows, GError **error)
{
    Sql *sql = &digging->table->session->workbench->sql;
    g_autoptr(Rows) findings = find_findings(digging, error);
    if (!findings)
        return false;
    g_autofree RowSet *failing = row_set_new(digging->rows->row_count);
    for (guint i = 0; i < findings->count; i++) {
        Row finding = {findings, i};
        if (row_count(finding, "passed"))
            continue;
        if (!row_count(finding, "has_rows"))
            return fail(error, "%s names no rows: %s", digging->drill->rule,
                        row_string(finding, "message"));
        g_autofree RowSet *rows =
            finding_rows(sql, row_count(finding, "id"), digging->table->snapshot);
        if (!rows)
            return (*own_rows = cursor_of_finding(sql, row_count(finding, "id"), error));
        row_set_apply(failing, SET_EITHER, rows);
    }
    return narrow(digging, g_steal_pointer(&failing));
}

static bool find_column(Digging *digging, bool is_needed, GError **error)
{
    const Drill *drill = digging->drill;
    const LoadedTable *table = digging->table;
    if (!drill->column)
        return !is_needed || fail(error, "that needs a column, as in: assay rows %s COLUMN --nulls",
                                  table->snapshot->dataset);
    if (!is_needed && !drill->duplicates && !drill->rule)
        return fail(error,
                    "say which rows of %s, with an option like --nulls, --misfits or --value.",
                    drill->column);
    int place = snapshot_find_column(&table->session->workbench->sql, table->snapshot,
                                     drill->column, error);
    digging->column = (guint)place;
    return place >= 0;
}

static Cursor *dig(Digging *digging, GError **error)
{
    const Drill *drill = digging->drill;
    Sql *sql = &digging->table->session->workbench->sql;
    bool is_about_column = drill->nulls || drill->misfits || drill->outliers || drill->value ||
                           drill->length || drill->pattern;
    Cursor *own_rows = NULL;
    query_bind_names(sql, digging->table->snapshot);
    if (!find_column(digging, is_about_column, error) ||
        (is_about_column && !narrow_by_column(digging, error)) ||
        (drill->duplicates && !narrow_to_duplicates(digging, error)) ||
        (drill->where && !narrow_by_condition(digging, error)))
        return NULL;
    for (DiscoveryKind kind = 0; kind < DISCOVERY_KIND_COUNT; kind++)
        if (drill->hypotheses[kind] && !narrow_to_violations(digging, kind, error))
            return NULL;
    if (drill->rule && (!narrow_to_failures(digging, &own_rows, error) || own_rows))
        return own_rows;
    guint32 *rows = row_set_list(digging->rows);
    if (digging->groups)
        array_free(groups_list(digging->groups, digging->rows, rows));
    return cursor_of_rows(sql, digging->table->snapshot, rows, row_set_count(digging->rows), error);
}

Cursor *drill_down_table(LoadedTable *table, const Drill *drill, GError **error)
{
    g_autofree RowSet *rows = row_set_new_full(table->snapshot->row_count);
    Digging digging = {drill, table, 0, rows, NULL};
    Cursor *cursor = dig(&digging, error);
    g_clear_pointer(&digging.groups, groups_free);
    return cursor;
}

Cursor *drill_down(const Session *session, const Snapshot *snapshot, const Drill *drill,
                   GError **error)
{
    g_autoptr(LoadedTable) table = loaded_table_new(session, snapshot->id, error);
    return table ? drill_down_table(table, drill, error) : NULL;
}
