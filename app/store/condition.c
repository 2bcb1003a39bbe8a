/* If a condition's columns have few combinations of values, it is evaluated on one row of each. The
 * other conditions share a scan, which SQLite runs while the columns are being loaded. */
#include "condition.h"

#include "table/groups.h"

enum {
    ROWS_PER_COMBINATION = 16, /* with fewer, a scan is quicker */
    MAX_IN_ONE_SCAN = 200,
    ROWS_PER_PULSE = 1024,
};

/* A line break ends any comment in the user's text. */
static Query *prepare(const LoadedTable *table, const char *results, const char *filter,
                      GError **error)
{
    g_autoptr(GString) select = g_string_new(NULL);
    sql_append(select, "SELECT %s FROM \"%w\" AS \"%w\" WHERE (%s\n)", results,
               table->snapshot->title, table->snapshot->dataset, filter);
    return query_new(&table->session->workbench->sql, select->str, error);
}

/* The snapshot is the first table of the catalog, because FROM is translated first. */
static const SqlTable *table_of(const Condition *condition)
{
    return condition->catalog->tables->pdata[0];
}

Condition *condition_new(LoadedTable *table, const char *text, GError **error)
{
    g_autoptr(Query) query = prepare(table, "1", text, error);
    if (!query)
        return NULL;
    if (sqlite3_bind_parameter_count(query->statement)) {
        error_set(error, "a condition takes no parameters.");
        return NULL;
    }
    Condition *condition = g_new(Condition, 1);
    *condition = (Condition){g_strdup(text), column_list_with_capacity(table->column_count),
                             .catalog = g_steal_pointer(&query->catalog)};
    for (guint i = 0; i < MIN(table_of(condition)->column_count, table->column_count); i++)
        if (table_of(condition)->columns[i].is_read)
            column_list_append(condition->columns, i);
    return condition;
}

void condition_free(Condition *condition)
{
    g_free(condition->text);
    g_free(condition->columns);
    query_catalog_free(condition->catalog);
    g_free(condition->true_rows);
    g_free(condition->false_rows);
    g_clear_error(&condition->error);
    g_free(condition);
}

/* Selects the negation of each condition, because that is always 0, 1 or null. */
static Query *prepare_negations(const LoadedTable *table, Condition *const *conditions, guint count,
                                const char *filter, GError **error)
{
    g_autoptr(GString) results = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(results, "%sNOT (%s\n)", i ? ", " : "", conditions[i]->text);
    return prepare(table, results->str, filter, error);
}

static inline void record(Condition *condition, gsize row, sqlite3_value *negation)
{
    if (sqlite3_value_type(negation) != SQLITE_NULL)
        row_set_put(sqlite3_value_int(negation) ? condition->false_rows : condition->true_rows, row,
                    true);
}

static void scan(const LoadedTable *table, Condition *const *conditions, guint count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Query) query = prepare_negations(table, conditions, count, "1", &error);
    for (gsize row = 0; query && row < table->row_count && query_step(query, &error); row++) {
        for (guint i = 0; i < count; i++)
            record(conditions[i], row, sqlite3_column_value(query->statement, (int)i));
        if (row % ROWS_PER_PULSE == 0)
            session_pulse(table->session);
    }
    /* After an error, each condition is run alone to find out whose error it was. */
    for (guint i = 0; error && i < count; i++)
        if (count == 1 || error->code == ASSAY_ERROR_INTERRUPTED)
            conditions[i]->error = g_error_copy(error);
        else
            scan(table, &conditions[i], 1);
}

typedef struct {
    const LoadedTable *table;
    GPtrArray *conditions;
} ConditionScans;

static void run_scans(void *context)
{
    const ConditionScans *scans = context;
    for (guint done = 0; done < scans->conditions->len; done += MAX_IN_ONE_SCAN)
        scan(scans->table, (Condition **)scans->conditions->pdata + done,
             MIN(MAX_IN_ONE_SCAN, scans->conditions->len - done));
}

static void evaluate_by_combination(const LoadedTable *table, Condition *condition)
{
    g_autoptr(Groups) groups = groups_by_columns(table, condition->columns);
    /* By group, the number from 1 of the row that was evaluated. */
    AUTO_ARRAY guint32 *evaluated = groups_new_array(groups);
    g_autoptr(Query) query = prepare_negations(
        table, &condition, 1, "\"" SQL_ROW_NUMBER_NAME "\" = ?", &condition->error);
    for (gsize row = 0; !condition->error && row < groups->row_count; row++) {
        guint32 *first = &evaluated[groups_get(groups, row)];
        if (*first) {
            row_set_put(condition->true_rows, row, row_set_has(condition->true_rows, *first - 1));
            row_set_put(condition->false_rows, row, row_set_has(condition->false_rows, *first - 1));
            continue;
        }
        *first = (guint32)row + 1;
        sqlite3_bind_int64(query->statement, 1, *first);
        if (query_step(query, &condition->error))
            record(condition, row, sqlite3_column_value(query->statement, 0));
        sqlite3_reset(query->statement);
        session_pulse(table->session);
    }
}

/* A column that ignores case rules this out, because SQL can still tell its equal values apart. */
static bool has_few_combinations(const LoadedTable *table, const Condition *condition)
{
    double combinations = 1;
    for (guint i = 0; i < condition->columns->count; i++) {
        const ColumnType *column_type = &table->column_types[condition->columns->columns[i]];
        if (column_type->comparison & COMPARE_LOOSELY)
            return false;
        combinations *= (double)column_type->distinct_count + 1;
    }
    const SqlColumn *row_number = &table_of(condition)->row_number;
    return condition->columns->count && row_number->sql && !row_number->is_read &&
           combinations * ROWS_PER_COMBINATION <= (double)table->row_count;
}

bool conditions_evaluate(LoadedTable *table, Condition *const *conditions, guint count,
                         GError **error)
{
    g_autoptr(GPtrArray) scanned = g_ptr_array_new();
    g_autoptr(GPtrArray) combined = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        Condition *condition = conditions[i];
        if (condition->true_rows)
            continue;
        condition->true_rows = row_set_new(table->row_count);
        condition->false_rows = row_set_new(table->row_count);
        bool is_combined = has_few_combinations(table, condition);
        g_ptr_array_add(is_combined ? combined : scanned, condition);
        if (is_combined)
            loaded_table_want(table, condition->columns);
    }
    SideTask side_task = {run_scans, &(ConditionScans){table, scanned}};
    if (!loaded_table_load(table, scanned->len ? &side_task : NULL, error))
        return false;
    Workbench *workbench = table->session->workbench;
    workbench_begin_reading(workbench);
    for (guint i = 0; i < combined->len; i++)
        evaluate_by_combination(table, combined->pdata[i]);
    return workbench_end(workbench, true, error);
}
