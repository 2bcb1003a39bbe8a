#include "scope.h"

#include "base/name.h"

enum {
    MAX_RESULT_COLUMNS = 2000 /* SQLite's limit, which holds for a subquery too */
};

static bool is_named(const char *name, const char *wanted)
{
    return name && g_ascii_strcasecmp(name, wanted) == 0;
}

/* SQLite does not allow a column of a subquery to be named true or false. */
static bool is_truth_word(const char *name)
{
    return is_named(name, "true") || is_named(name, "false");
}

static const char *take_name(SqlTree *tree, GHashTable *taken, const char *name)
{
    const char *unique = name;
    for (guint n = 1;
         !g_hash_table_add(taken, sql_tree_keep(tree, g_ascii_strdown(unique, -1))) && !tree->error;
         n++)
        unique = sql_tree_format(tree, "%s:%u", name, n);
    return unique;
}

const char *scope_unique_column_name(SqlTree *tree, GHashTable *taken, const char *name)
{
    if (is_truth_word(name))
        name = sql_tree_format(tree, "column%u", g_hash_table_size(taken) + 1);
    return take_name(tree, taken, name);
}

/* Sources */

SqlSource *sql_source_new(SqlTree *tree, GHashTable *aliases, SqlNode *node, const char *name)
{
    SqlSource *source = SQL_TREE_NEW(tree, SqlSource);
    *source = (SqlSource){name, .node = node, .fields = sql_tree_new_array(tree),
                          .conversions = sql_tree_new_array(tree)};
    source->rank = g_hash_table_size(aliases) + 1;
    source->alias =
        take_name(tree, aliases, name ? name : sql_tree_format(tree, "subquery %u", source->rank));
    return source;
}

SqlField *sql_source_add_field(SqlTree *tree, SqlSource *source, const char *name, SqlType type)
{
    SqlField *field = SQL_TREE_NEW(tree, SqlField);
    *field = (SqlField){source, name, .type = type};
    g_ptr_array_add(source->fields, field);
    return field;
}

static SqlKind kind_of(const SqlColumn *column)
{
    switch (column->type) {
    case TYPE_EMPTY:
        return column->sql ? KIND_NULL : KIND_ANY;
    case TYPE_INTEGER:
    case TYPE_DECIMAL:
    case TYPE_BOOLEAN:
        return KIND_EXACT;
    case TYPE_FLOAT:
        return KIND_FLOAT;
    case TYPE_DATE:
        return KIND_DATE;
    case TYPE_DATETIME:
        return column->is_zoned ? KIND_ZONED : KIND_DATETIME;
    case TYPE_TIME:
        return KIND_TIME;
    default:
        return KIND_TEXT;
    }
}

static void add_column(SqlTree *tree, SqlSource *source, SqlColumn *column)
{
    SqlType type = {
        .kind = kind_of(column),
        .may_be_long = column->may_be_long,
        .may_be_fraction = column->type == TYPE_DECIMAL,
        .is_boolean = column->type == TYPE_BOOLEAN,
        .is_unformatted = !column->sql && type_is_temporal(column->type),
        .is_stored_text = !column->sql && column->type == TYPE_TEXT,
        .has_affinity = !column->sql && type_is_number(column->type),
        .column = column->sql ? column : NULL,
    };
    if (column->may_be_invalid) {
        type.invalid_sources = SQL_TREE_NEW(tree, GSList);
        type.invalid_sources->data = column;
    }
    sql_source_add_field(tree, source, column->name, type)->column = column;
}

void sql_source_add_table(SqlTree *tree, SqlSource *source, SqlTable *table)
{
    source->table = table;
    for (guint i = 0; i < table->column_count; i++)
        add_column(tree, source, &table->columns[i]);
    if (table->row_number.sql)
        add_column(tree, source, &table->row_number);
}

/* Returns the field's name in its source's subquery. */
static const char *inner_name(SqlTree *tree, const SqlField *field)
{
    return is_truth_word(field->name) && field->column && field->column->sql
               ? sql_tree_format(tree, " %s", field->name)
               : field->name;
}

const char *sql_source_write(SqlTree *tree, const SqlSource *source)
{
    if (!source->table && source->conversions->len)
        return sql_tree_format(tree, "(SELECT *, %s FROM %s" SQL_JOIN_BARRIER ") AS \"%w\"",
                               sql_tree_join(tree, source->conversions, ", "),
                               sql_node_text(tree, source->body), source->alias);
    if (!source->table || !source->table->from)
        return sql_tree_format(tree, "%s AS \"%w\"", sql_node_text(tree, source->body),
                               source->alias);
    GPtrArray *results = sql_tree_new_array(tree);
    for (guint i = 0; i < source->fields->len; i++) {
        const SqlField *field = source->fields->pdata[i];
        if (field->column->is_read && !field->is_looked_up)
            g_ptr_array_add(results,
                            (char *)sql_tree_format(tree, "%s AS \"%w\"", field->column->sql,
                                                    inner_name(tree, field)));
    }
    g_ptr_array_extend(results, source->conversions, NULL, NULL);
    tree->is_too_wide |= results->len > MAX_RESULT_COLUMNS;
    return sql_tree_format(tree, "(SELECT %s FROM %s%s) AS \"%w\"",
                           results->len ? sql_tree_join(tree, results, ", ") : "1",
                           source->table->from, source->may_be_joined ? SQL_JOIN_BARRIER : "",
                           source->alias);
}

/* Fields */

/* Claims a column in the subquery of a snapshot. Returns false if the width is being limited, and
 * the only column left is the one for the row number. */
static bool claim_column(const SqlTree *tree, SqlSource *source)
{
    return !tree->limits_width || !source->table->row_number.sql ||
           ++source->width < MAX_RESULT_COLUMNS;
}

/* Reads a column for which its snapshot's subquery has no space, by looking its row up again. */
static const char *write_lookup(SqlTree *tree, const SqlField *field)
{
    SqlTable *table = field->source->table;
    table->row_number.is_read = true;
    return sql_tree_format(
        tree, "(SELECT %s FROM %s WHERE %s = \"%w\".\"" SQL_ROW_NUMBER_NAME "\")%s",
        field->column->sql, table->from, table->row_number.sql, field->source->alias,
        field->column->ignores_case ? " COLLATE NOCASE" : "");
}

static void read_into(SqlTree *tree, SqlNode *node, SqlField *field, bool is_bare)
{
    bool is_row_number = g_str_equal(field->name, SQL_ROW_NUMBER_NAME) && field->column;
    node->name = is_row_number ? "row" : field->name;
    if (is_bare && field->joined) {
        node->rewritten = sql_node_text(tree, field->joined);
        node->type = field->joined->type;
        return;
    }
    if (field->column && !field->column->is_read) {
        field->column->is_read = true;
        field->is_looked_up = !is_row_number && !claim_column(tree, field->source);
    }
    node->rewritten =
        field->column && field->is_looked_up
            ? write_lookup(tree, field)
            : sql_tree_format(tree, "\"%w\".\"%w\"", field->source->alias, inner_name(tree, field));
    node->type = field->type;
    node->field = field;
}

SqlNode *sql_field_read(SqlTree *tree, SqlField *field, bool is_bare)
{
    SqlNode *node = sql_node_of_text(tree, field->name, field->type);
    read_into(tree, node, field, is_bare);
    return node;
}

bool sql_field_convert(SqlTree *tree, SqlNode *node, const char *function, const char *more)
{
    const SqlField *field = node->field;
    if (!field || (field->column && !field->column->sql) || !field->source->may_be_joined)
        return false;
    SqlSource *source = field->source;
    if (source->table ? !claim_column(tree, source)
                      : source->fields->len + source->conversions->len >= MAX_RESULT_COLUMNS)
        return false;
    SqlNode *inner = sql_node_of_text(
        tree, field->column ? field->column->sql : sql_tree_format(tree, "\"%w\"", field->name),
        field->type);
    sql_node_wrap(tree, inner, function, more);
    guint number = source->conversions->len + 1;
    g_ptr_array_add(source->conversions,
                    (char *)sql_tree_format(tree, "%s AS \" %u\"", inner->rewritten, number));
    node->rewritten = sql_tree_format(tree, "\"%w\".\" %u\"", source->alias, number);
    node->field = NULL;
    return true;
}

SqlField *scope_find_field(const SqlScope *scope, guint first, guint end, const char *name)
{
    for (guint s = first; s < end; s++) {
        const GPtrArray *fields = ((const SqlSource *)scope->sources->pdata[s])->fields;
        for (guint i = 0; i < fields->len; i++) {
            SqlField *field = fields->pdata[i];
            if (is_named(field->name, name) && sql_field_is_in_star(field))
                return field;
        }
    }
    return NULL;
}

/* Names */

static const char *written_name(SqlTree *tree, const SqlNode *column)
{
    return column->qualifier ? sql_tree_format(tree, "%s.%s", column->qualifier, column->name)
                             : column->name;
}

static bool resolve_to_field(SqlTree *tree, const SqlScope *scope, SqlNode *column,
                             const char *name)
{
    SqlField *found = NULL;
    for (guint s = 0; s < scope->sources->len; s++) {
        const SqlSource *source = scope->sources->pdata[s];
        bool is_its_own = column->qualifier && is_named(source->name, column->qualifier);
        if (column->qualifier && !is_its_own && !is_named(source->outer_name, column->qualifier))
            continue;
        for (guint i = 0; i < source->fields->len; i++) {
            SqlField *field = source->fields->pdata[i];
            if (!is_named(field->name, name) || (field->is_joined_away && (found || !is_its_own)))
                continue;
            if (found)
                sql_tree_fail(tree,
                              "ambiguous column name: %s.\n  Put its table before it, like %s.%s.",
                              written_name(tree, column), source->alias, column->name);
            found = field;
        }
    }
    if (found)
        read_into(tree, column, found, !column->qualifier);
    return found;
}

/* An alias is left to SQLite, which resolves it the same way. But a UNION may later convert a date
 * or time result to another kind, so the SQL of such a result is copied as it is now. */
static bool resolve_to_alias(SqlTree *tree, const SqlScope *scope, SqlNode *column, bool is_own)
{
    for (guint i = 0; scope->results && !column->qualifier && i < scope->results->len; i++) {
        const SqlNode *result = scope->results->pdata[i];
        if (result->child_count < 2 || !is_named(result->name, column->name))
            continue;
        const SqlNode *value = sql_node_unwrap(result->first);
        column->type = value->type;
        if (is_own && kind_is_temporal(value->type.kind))
            column->rewritten = sql_tree_format(tree, "(%s)", sql_node_text(tree, value));
        return true;
    }
    return false;
}

static void refuse_name(SqlTree *tree, const SqlScope *scope, const SqlNode *column)
{
    GPtrArray *names = sql_tree_new_array(tree);
    for (; scope; scope = scope->outer)
        for (guint s = 0; s < scope->sources->len; s++) {
            const SqlSource *source = scope->sources->pdata[s];
            bool is_meant = !column->qualifier || is_named(source->name, column->qualifier);
            for (guint i = 0; is_meant && i < source->fields->len; i++)
                if (sql_field_is_in_star(source->fields->pdata[i]))
                    g_ptr_array_add(names, (char *)((SqlField *)source->fields->pdata[i])->name);
        }
    g_ptr_array_add(names, NULL);
    g_autofree char *advice = name_advice(column->name, (const char *const *)names->pdata);
    sql_tree_fail(tree, "no such column: %s.%s", written_name(tree, column),
                  text_find(text_of(column->name), SQL_ROW_ID_NAMES) >= 0
                      ? "\n  In a dataset, the number of a row is called row."
                      : advice);
}

void scope_resolve(SqlTree *tree, const SqlScope *scope, SqlNode *column)
{
    if (is_truth_word(column->name) && column->source.length == strlen(column->name)) {
        column->kind = NODE_NUMBER;
        column->name = is_named(column->name, "true") ? "1" : "0";
        column->type = (SqlType){KIND_EXACT, .is_boolean = true};
        return;
    }
    for (const SqlScope *level = scope; level; level = level->outer)
        if (resolve_to_field(tree, level, column, column->name) ||
            resolve_to_alias(tree, level, column, level == scope))
            return;
    for (const SqlScope *level = scope; level && is_named(column->name, "row");
         level = level->outer)
        if (resolve_to_field(tree, level, column, SQL_ROW_NUMBER_NAME))
            return;
    refuse_name(tree, scope, column);
}
