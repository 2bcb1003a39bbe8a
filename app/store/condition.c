/* A condition whose columns have few combinations of values is asked about one row of each. The
 * others share a scan, which SQLite runs while the columns load. */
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

/* The frame's, since FROM is translated first. */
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
    *condition = (Condition){g_strdup(text), g_array_new(false, false, sizeof(guint)),
                             .catalog = g_steal_pointer(&query->catalog)};
    for (guint i = 0; i < MIN(table_of(condition)->column_count, table->column_count); i++)
        if (table_of(condition)->columns[i].is_read)
            g_array_append_val(condition->columns, i);
    return condition;
}

void condition_free(Condition *condition)
{
    g_free(condition->text);
    g_array_unref(condition->columns);
    query_catalog_free(condition->catalog);
    g_free(condition->true_rows);
    g_free(condition->false_rows);
    g_clear_error(&condition->error);
    g_free(condition);
}

/* Each result is a condition negated, which makes it 0, 1 or null. */
static Query *prepare_verdicts(const LoadedTable *table, Condition *const *conditions, guint count,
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
    g_autoptr(Query) query = prepare_verdicts(table, conditions, count, "1", &error);
    for (gsize row = 0; query && row < table->snapshot->row_count && query_step(query, &error);
         row++) {
        for (guint i = 0; i < count; i++)
            record(conditions[i], row, sqlite3_column_value(query->statement, (int)i));
        if (row % ROWS_PER_PULSE == 0)
            session_pulse(table->session);
    }
    /* Alone, each shows whether the fault was its own. */
    for (guint i = 0; error && i < count; i++)
        if (count == 1 || error->code == ASSAY_ERROR_INTERRUPTED)
            conditions[i]->error = g_error_copy(error);
        else
            scan(table, &conditions[i], 1);
}

typedef struct {
    const LoadedTable *table;
    GPtrArray *conditions;
} Scans;

static void run_scans(void *context)
{
    const Scans *scans = context;
    for (guint done = 0; done < scans->conditions->len; done += MAX_IN_ONE_SCAN)
        scan(scans->table, (Condition **)scans->conditions->pdata + done,
             MIN(MAX_IN_ONE_SCAN, scans->conditions->len - done));
}

static void ask_each_combination(const LoadedTable *table, Condition *condition)
{
    guint count = condition->columns->len;
    g_autofree EncodedColumn **columns = g_new(EncodedColumn *, count);
    for (guint i = 0; i < count; i++)
        columns[i] = table->encoded_columns[g_array_index(condition->columns, guint, i)];
    g_autoptr(Groups) groups =
        groups_new(columns, count, table->snapshot->row_count, table->session->budget);
    /* By group, one more than the row that was asked. */
    AUTO_ARRAY guint32 *asked = groups_new_array(groups);
    g_autoptr(Query) query =
        prepare_verdicts(table, &condition, 1, "\"" ROW_NUMBER_NAME "\" = ?", &condition->error);
    for (gsize row = 0; !condition->error && row < groups->row_count; row++) {
        guint32 *first = &asked[groups_get(groups, row)];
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

/* Where case is ignored, SQL can still tell equal values apart. */
static bool has_few_combinations(const LoadedTable *table, const Condition *condition)
{
    double combinations = 1;
    for (guint i = 0; i < condition->columns->len; i++) {
        const ColumnType *column_type =
            &table->column_types[g_array_index(condition->columns, guint, i)];
        if (column_type->comparison & COMPARE_LOOSELY)
            return false;
        combinations *= (double)column_type->distinct_count + 1;
    }
    const SqlColumn *row_number = &table_of(condition)->row_number;
    return condition->columns->len && row_number->sql && !row_number->is_read &&
           combinations * ROWS_PER_COMBINATION <= (double)table->snapshot->row_count;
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
        condition->true_rows = row_set_new(table->snapshot->row_count);
        condition->false_rows = row_set_new(table->snapshot->row_count);
        bool is_combined = has_few_combinations(table, condition);
        g_ptr_array_add(is_combined ? combined : scanned, condition);
        for (guint c = 0; is_combined && c < condition->columns->len; c++)
            table->is_wanted[g_array_index(condition->columns, guint, c)] = true;
    }
    SideTask side_task = {run_scans, &(Scans){table, scanned}};
    if (!loaded_table_load(table, scanned->len ? &side_task : NULL, error))
        return false;
    Workbench *workbench = table->session->workbench;
    workbench_begin_reading(workbench);
    for (guint i = 0; i < combined->len; i++)
        ask_each_combination(table, combined->pdata[i]);
    return workbench_end(workbench, true, error);
}
