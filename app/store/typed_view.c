/* Each column of the view is a SQL expression over the raw text, which is built up from the inside
 * by wrap(). The column's CastPlan says which irregularities its values have, such as group
 * separators, and the expression handles only those. A function that it calls must be listed in
 * authorize_view.
 *
 * Values that such an expression would get wrong are in the snapshot's lookup table, with the value
 * that the profiler gave them. An invalid value is there with NULL. */
#include "typed_view.h"

#include "sql/parser.h"
#include "values/literal.h"
#include "values/number.h"
#include "values/temporal.h"
#include "values/word_list.h"

static const char *affinity_of(ValueType type)
{
    if (type == TYPE_INTEGER || type == TYPE_BOOLEAN)
        return "INTEGER";
    return type_is_number(type) ? "REAL" : "TEXT";
}

/* Replaces an expression with `format`, in which each $ stands for the old expression. */
G_GNUC_PRINTF(2, 3) static void wrap(GString *expression, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *outer = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *inner = g_strdup(expression->str);
    g_string_replace(g_string_assign(expression, outer), "$", inner, 0);
}

static void cast_number(GString *cell, const CastPlan *plan)
{
    const char *affinity = affinity_of(plan->type);
    bool has_comma = plan->format == VALUE_FORMAT_COMMA;
    if (plan->longest_number) {
        wrap(cell, "iif(length($) <= %d, CAST($ AS %s), $)", plan->longest_number, affinity);
        return;
    }
    static const char *const odd_separators[] = {NUMBER_ODD_SEPARATORS};
    bool has_odd_signs = plan->traits & NUMBER_HAS_ODD_SIGN;
    g_autofree char *raw_text = g_strdup(cell->str);
    if (has_odd_signs || plan->traits & NUMBER_HAS_PREFIX)
        wrap(cell, "ltrim($, '%s' || char(%u))", has_odd_signs ? NUMBER_PREFIXES : " \u00A0",
             MAX(plan->unit, ' '));
    for (gsize i = 0; plan->traits & NUMBER_HAS_ODD_GROUPS && i < G_N_ELEMENTS(odd_separators); i++)
        wrap(cell, "replace($, char(%u), '')", g_utf8_get_char(odd_separators[i]));
    if (plan->traits & NUMBER_HAS_GROUPS)
        wrap(cell, "replace($, '%c', '')", has_comma ? '.' : ',');
    if (has_comma)
        wrap(cell, "replace($, ',', '.')");
    wrap(cell, "CAST($ AS %s)", affinity);
    if (has_odd_signs) {
        g_string_prepend(cell, "CAST(");
        g_string_append_printf(cell, " * iif(%s GLOB '*[%s]*', -1, 1) AS %s)", raw_text,
                               NUMBER_MINUSES, affinity);
    }
}

#define ZONE "ltrim(substr($, 20), '.0123456789')"
/* The zone's offset as +hh:mm, which is the only form that SQLite knows. */
#define OFFSET                                                                                     \
    "iif(" ZONE " GLOB '*[+-]*', substr(ltrim(" ZONE "), 1, 3) || ':' || iif(length(ltrim(" ZONE   \
    ")) > 3, substr($, -2), '00'), '')"

static void cast_temporal(GString *cell, const CastPlan *plan)
{
    guint irregular = TEMPORAL_HAS_T | TEMPORAL_HAS_FRACTION | TEMPORAL_HAS_NO_TIME;
    if (plan->type == TYPE_TIME && plan->traits & TEMPORAL_HAS_FRACTION)
        wrap(cell, "substr($, 1, 8) || rtrim(substr($, 9), '0.')");
    else if (plan->type == TYPE_DATETIME && plan->traits & TEMPORAL_HAS_ZONE)
        wrap(cell, "datetime(substr($, 1, 19) || " OFFSET ")"
                   " || rtrim(substr($, 20, length($) - 19 - length(" ZONE ")), '0.') || '+00:00'");
    else if (plan->type == TYPE_DATETIME && plan->traits & irregular)
        wrap(
            cell,
            "substr($, 1, 10) || ' ' || substr($ || ' 00:00:00', 12, 8) || rtrim(substr($, 20), '0.')");
}

/* Looks up a timestamp's date and its time separately, which needs far fewer lookups. These halves
 * are stored under the negated position of the column. */
static void join_halves(GString *cell, const char *table, guint position)
{
    wrap(
        cell,
        "(SELECT value FROM %s WHERE position = -%u AND spelling = substr($, 1, instr($, ':') - 3))"
        " || (SELECT value FROM %s WHERE position = -%u AND spelling = substr($, instr($, ':') - 2))",
        table, position, table, position);
}

static void cast_plain(GString *cell, const CastPlan *plan)
{
    if (type_is_number(plan->type))
        cast_number(cell, plan);
    else if (type_is_temporal(plan->type))
        cast_temporal(cell, plan);
    else if (plan->type == TYPE_UUID && plan->traits & HEX_IS_WRAPPED)
        wrap(cell, "lower(substr($, instr($, '-') - 8, 36))");
    else if (plan->type == TYPE_UUID && plan->traits & HEX_HAS_UPPER)
        wrap(cell, "lower($)");
    else if (plan->type == TYPE_BINARY && plan->traits & HEX_HAS_LOWER)
        wrap(cell, "'0x' || upper(substr($, 3))");
}

static char *lookup_table(const Snapshot *snapshot)
{
    return g_strdup_printf("assay_lookups_%" G_GUINT64_FORMAT, snapshot->id);
}

static void index_lookups(Sql *sql, const char *table)
{
    sql_script(sql, "CREATE INDEX main.%s_index ON %s (position, spelling)", table, table);
}

static void store_lookups(Sql *sql, const char *table, gint64 position, const TextList *lookups,
                          ValueType type)
{
    if (!lookups->count)
        return;
    sql_script(sql, "CREATE TABLE IF NOT EXISTS %s (position INTEGER, spelling TEXT, value)",
               table);
    g_autofree char *insert = g_strdup_printf(
        "INSERT INTO %s VALUES (?1, ?2, iif(?4, ?3, CAST(?3 AS %s)))", table, affinity_of(type));
    for (TextItem lookup = {0}; text_list_step(lookups, &lookup);)
        sql_run(sql, insert,
                SQL_VALUES(sql_int((guint64)position), sql_bytes(lookup.text),
                           sql_bytes(lookup.value), sql_int(lookup.number)));
}

static void append_column(GString *select, const char *table, guint position, const char *name,
                          const CastPlan *plan)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    sql_append(cell, "r.\"%w\"", name);
    g_autofree char *lookup = g_strdup_printf("FROM %s WHERE position = %u AND spelling = %s",
                                              table, position, cell->str);
    if (plan->halves.count)
        join_halves(cell, table, position);
    else
        cast_plain(cell, plan);
    if (!plan->lookups.count) {
        g_string_append(select, cell->str);
        return;
    }
    /* The outer cast gives the column an affinity, which joins need for an index. */
    sql_append(select,
               plan->longest_number
                   ? "iif(EXISTS (SELECT 1 %s), (SELECT value %s), %s)"
                   : "CAST(iif(EXISTS (SELECT 1 %s), (SELECT value %s), %s) AS %s)",
               lookup, lookup, cell->str, affinity_of(plan->type));
}

void typed_view_define(Sql *sql, const Snapshot *snapshot, const Rows *columns,
                       const Profile *profile)
{
    typed_view_forget(sql, snapshot);
    g_autofree char *table = lookup_table(snapshot);
    g_autoptr(GString) select = g_string_new("SELECT");
    bool has_lookups = false;
    for (guint i = 0; i < profile->column_count; i++) {
        const CastPlan *plan = &profile->columns[i].typing;
        const char *name = row_string((Row){columns, i}, "name");
        store_lookups(sql, table, i + 1, &plan->lookups, plan->type);
        store_lookups(sql, table, -(gint64)(i + 1), &plan->halves, plan->type);
        has_lookups |= plan->lookups.count || plan->halves.count;
        /* Trailing spaces are cut off, and not left to the RTRIM collation. A column can have only
         * one collation, and the joins of SQLite 3.40 assume that texts of different lengths
         * differ. */
        Comparison looseness = plan->type == TYPE_TEXT ? plan->comparison & COMPARE_LOOSELY : 0;
        bool is_trimmed = looseness & COMPARE_IGNORE_PADDING;
        bool ignores_case = looseness & COMPARE_IGNORE_CASE ||
                            (plan->type == TYPE_UUID && plan->comparison != COMPARE_TEXT);
        sql_append(select, "%s\n  %s", i ? "," : "", is_trimmed ? "CAST(rtrim(" : "");
        append_column(select, table, i + 1, name, plan);
        sql_append(select, "%s%s AS \"%w\"", is_trimmed ? ") AS TEXT)" : "",
                   ignores_case ? " COLLATE NOCASE" : (is_trimmed ? " COLLATE RTRIM" : ""), name);
    }
    if (has_lookups)
        index_lookups(sql, table);
    sql_append(select, "\nFROM \"%w\" r" SQL_JOIN_BARRIER, snapshot->rows_table);
    sql_run(sql, "UPDATE assay_snapshot SET typed_select = ? WHERE id = ?",
            SQL_VALUES(sql_string(select), sql_int(snapshot->id)));
    sql_set_verified(sql, "typed view", snapshot->id);
}

void typed_view_forget(Sql *sql, const Snapshot *snapshot)
{
    g_autofree char *table = lookup_table(snapshot);
    sql_script(sql, "DROP TABLE IF EXISTS %s", table);
}

/* Checking a stored SELECT
 *
 * The file may come from anyone, and assay runs parts of this SELECT in its users' queries. So it
 * must do no more than a typed view does. Its syntax tree shows that it makes one pass over the
 * snapshot's rows. SQLite's authorizer shows which functions it would really call. */

/* Whether the tree has no join, compound SELECT, WITH or parameter, and no subquery inside a
 * subquery. `tables` has the name that the outer SELECT may read, and then the one that a subquery
 * may. The authorizer cannot check those names, since it never sees a view that SQLite has merged
 * into the query. `depth` counts the SELECTs around the node. */
static bool is_single_pass(const SqlNode *node, const char *const tables[2], int depth)
{
    depth += node->kind == NODE_SELECT;
    if (depth > 2 || node->kind == NODE_PARAMETER ||
        (node->kind == NODE_FROM && node->child_count > 1) ||
        (node->kind == NODE_SOURCE && node->first->kind != NODE_TABLE) ||
        (node->kind == NODE_TABLE &&
         (node->qualifier || !g_str_equal(node->name, tables[depth == 2]))) ||
        (node->kind == NODE_SELECT && node->first->next && node->first->next->kind != NODE_LIMIT))
        return false;
    FOR_EACH_CHILD (child, node)
        if (!is_single_pass(child, tables, depth))
            return false;
    return true;
}

/* Allows reading, and the functions that the casts above use. */
static int authorize_view(void *context, int action, const char *table, const char *name,
                          const char *database, const char *view)
{
    static const char functions[] =
        "char datetime glob iif instr length lower ltrim replace rtrim substr upper";
    (void)context, (void)table, (void)database, (void)view;
    bool is_allowed = action == SQLITE_SELECT || action == SQLITE_READ ||
                      (action == SQLITE_FUNCTION && word_list_has(functions, name));
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

static bool only_casts(Sql *sql, const Snapshot *snapshot, const char *select)
{
    g_autofree char *lookups = lookup_table(snapshot);
    g_autoptr(SqlTree) tree = sql_parse(select, NULL);
    if (!tree || !tree->root ||
        !is_single_pass(tree->root, (const char *[]){snapshot->rows_table, lookups}, 0))
        return false;
    g_autoptr(sqlite3_stmt) statement = NULL;
    sqlite3_set_authorizer(sql->db, authorize_view, NULL);
    int status = sqlite3_prepare_v2(sql->db, select, -1, &statement, NULL);
    sqlite3_set_authorizer(sql->db, NULL, NULL);
    return status != SQLITE_AUTH && status != SQLITE_ERROR && sql_note(sql, status);
}

/* Returns the stored SELECT of a snapshot that has rows. After an error it is empty. */
static char *read_select(Sql *sql, const Snapshot *snapshot)
{
    g_autoptr(Rows) stored = sql_rows(sql, "SELECT typed_select FROM assay_snapshot WHERE id = ?",
                                      SQL_VALUES(sql_int(snapshot->id)));
    const char *select = stored->count ? row_text((Row){stored, 0}, "typed_select").bytes : "";
    if (sql_is_verified(sql, "typed view", snapshot->id) || only_casts(sql, snapshot, select))
        sql_set_verified(sql, "typed view", snapshot->id);
    else
        sql_note_damage(sql, "the typed view of %s is not as assay makes it", snapshot->title);
    return g_strdup(sql->error ? "" : select);
}

void typed_view_refresh(Sql *sql, const char *dataset)
{
    /* Another program's table or index may have taken the name while the dataset had no view. */
    if (sql_has_table_or_index(sql, dataset))
        return;
    g_autoptr(Snapshot) latest = snapshot_latest(sql, dataset);
    sql_script(sql, "DROP VIEW IF EXISTS main.\"%w\"", dataset);
    g_autofree char *select = latest && latest->rows_table ? read_select(sql, latest) : NULL;
    if (select)
        sql_script(sql, "CREATE VIEW main.\"%w\" AS %s", dataset, select);
}

GStrv typed_view_columns(Sql *sql, const Snapshot *snapshot, guint count)
{
    g_autofree char *select = read_select(sql, snapshot);
    g_autoptr(SqlTree) tree = sql_parse(select, NULL);
    const SqlNode *result = tree && tree->root ? tree->root->first->first : NULL;
    GStrv columns = g_new0(char *, count + 1);
    guint found = 0;
    for (; found < count && result && result->kind == NODE_RESULT; result = result->next)
        columns[found++] = g_strndup(result->first->source.bytes, result->first->source.length);
    if (found < count)
        sql_note_damage(sql, "the typed view of %s lacks a column", snapshot->title);
    return columns;
}

bool typed_view_hides(Sql *sql, const Snapshot *snapshot, guint position, const char *text)
{
    g_autofree char *table = lookup_table(snapshot);
    g_autofree char *query = g_strdup_printf(
        "SELECT 1 FROM %s WHERE position = ? AND spelling = ? AND value ISNULL", table);
    return sql_run(sql, query, SQL_VALUES(sql_int(position), sql_text(text)));
}

void typed_view_copy(Sql *sql, const char *schema, const Snapshot *snapshot)
{
    g_autofree char *table = lookup_table(snapshot);
    if (sql_run(sql, "SELECT count(*) FROM pragma_table_info(?, ?)",
                SQL_VALUES(sql_text(table), sql_text(schema)))) {
        sql_copy_table(sql, schema, table);
        index_lookups(sql, table);
    }
    typed_view_refresh(sql, snapshot->dataset);
}
