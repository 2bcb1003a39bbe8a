/* Translates in one walk over the syntax tree. On the way down it opens the tables of each SELECT,
 * so that names can be resolved. On the way up each node gets its type, and coercion.c and
 * rewrite.c change the nodes that SQLite would get wrong. The SQL for a table is written last, when
 * it is known which of its columns are read. */
#include "translate.h"

#include "coercion.h"
#include "parser.h"
#include "rewrite.h"
#include "scope.h"
#include "tokenizer.h"

/* Where in the statement a node stands. */
typedef struct {
    SqlTree *tree;
    GHashTable *aliases; /* the aliases of all tables so far */
    const SqlScope *scope;
    GSList *selects;    /* the SELECT nodes around it, innermost first, for their CTEs */
    bool may_be_joined; /* its rows may be looked up once for each row of another table */
} Context;

static void translate_expression(Context context, SqlNode *node);
static void translate_select(Context context, SqlNode *select);
static SqlSource *open_source(Context context, SqlNode *node, SqlNode *body, const char *alias);

/* Returns the CTE that a TABLE names, or NULL. Leaves `selects` at the SELECT that defines it. */
static SqlNode *find_cte(GSList **selects, const SqlNode *table)
{
    for (; *selects && !table->qualifier; *selects = (*selects)->next)
        FOR_EACH_CHILD (cte, (SqlNode *)(*selects)->data)
            if (cte->kind == NODE_CTE && g_ascii_strcasecmp(cte->name, table->name) == 0)
                return cte;
    return NULL;
}

static bool has_schema(const SqlNode *table)
{
    static const char *const schemas[] = {"main", "temp", NULL};
    return table->qualifier && text_find(text_of(table->qualifier), schemas) >= 0;
}

/* A dataset's name may have a dot in it, like sales.Q1. */
static const char *table_name(SqlTree *tree, const SqlNode *table)
{
    return table->qualifier && !has_schema(table)
               ? sql_tree_format(tree, "%s.%s", table->qualifier, table->name)
               : table->name;
}

/* Expressions */

/* Returns what stands inside any parentheses. */
static SqlNode *translate_operand(Context context, SqlNode *node)
{
    translate_expression(context, node);
    return sql_node_unwrap(node);
}

static void translate_condition(Context context, SqlNode *node)
{
    coerce_to_truth(context.tree, translate_operand(context, node));
}

static void add_first_key(SqlTree *tree, SqlNode *term, const char *first_key)
{
    if (first_key)
        term->rewritten = sql_tree_format(tree, "%s, %s", first_key, sql_node_text(tree, term));
}

static void translate_sort_key(Context context, SqlNode *term)
{
    const char *first_key = NULL;
    coerce_to_sort_key(context.tree, translate_operand(context, term->first), &first_key);
    add_first_key(context.tree, term, first_key);
}

static void translate_window(Context context, SqlNode *window)
{
    FOR_EACH_CHILD (child, window)
        if (child->kind != NODE_ORDER_TERM)
            translate_expression(context, child);
        else if (window->is_by_distance)
            coerce_to_distance(context.tree, translate_operand(context, child->first));
        else
            translate_sort_key(context, child);
}

static GPtrArray *translate_operands(Context context, SqlNode *node)
{
    FOR_EACH_CHILD (child, node)
        if (child->kind == NODE_CONDITION)
            translate_condition(context, child->first);
        else if (child->kind == NODE_WINDOW)
            translate_window(context, child);
        else if (child->kind != NODE_NAME)
            translate_expression(context, child);
    return sql_node_operands(context.tree, node->first);
}

static void translate_equality(Context context, SqlNode *node)
{
    sql_node_unwrap(node->first)->is_null_tested =
        node->is_identity && node->last->kind == NODE_NULL;
    GPtrArray *operands = translate_operands(context, node);
    const SqlNode *last = operands->pdata[operands->len - 1];
    if (node->is_identity && last->kind == NODE_NUMBER && last->type.is_boolean)
        coerce_to_truth(context.tree, operands->pdata[0]);
    else
        coerce_to_compare(context.tree, operands, USE_EQUALITY);
}

static void translate_case(Context context, SqlNode *node)
{
    GPtrArray *compared = sql_tree_new_array(context.tree);
    GPtrArray *results = sql_tree_new_array(context.tree);
    FOR_EACH_CHILD (child, node) {
        if (child->kind == NODE_WHEN && !compared->len)
            translate_condition(context, child->first);
        else if (child->kind != NODE_ELSE)
            g_ptr_array_add(
                compared,
                translate_operand(context, child->kind == NODE_WHEN ? child->first : child));
        if (child->kind == NODE_WHEN || child->kind == NODE_ELSE)
            g_ptr_array_add(results, translate_operand(context, child->last));
    }
    if (compared->len)
        coerce_to_compare(context.tree, compared, USE_EQUALITY);
    node->type = coerce_to_common_type(context.tree, results);
}

/* In `x IN orders`, the name stands for SELECT * FROM orders. */
static void translate_table_as_subquery(Context context, SqlNode *subquery)
{
    SqlTree *tree = context.tree;
    SqlSource *source = open_source(context, subquery, subquery->first, NULL);
    translate_operands(context, subquery->first);
    GPtrArray *results = sql_tree_new_array(tree);
    subquery->columns = sql_tree_new_array(tree);
    for (guint i = 0; i < source->fields->len; i++) {
        SqlField *field = source->fields->pdata[i];
        if (!sql_field_is_in_star(field))
            continue;
        const char *name = sql_tree_format(tree, "c%u", i);
        g_ptr_array_add(
            results, (char *)sql_tree_format(tree, "%s AS %s",
                                             sql_field_read(tree, field, false)->rewritten, name));
        g_ptr_array_add(subquery->columns, sql_node_of_text(tree, name, field->type));
    }
    subquery->rewritten =
        sql_tree_format(tree, "(SELECT %s FROM %s)", sql_tree_join(tree, results, ", "),
                        sql_source_write(tree, source));
}

static void translate_subquery(Context context, SqlNode *subquery)
{
    context.may_be_joined = true;
    if (subquery->first->kind == NODE_TABLE) {
        translate_table_as_subquery(context, subquery);
        return;
    }
    translate_select(context, subquery->first);
    GPtrArray *columns = subquery->first->columns;
    if (subquery->kind == NODE_EXISTS)
        subquery->type.kind = KIND_EXACT;
    else if (subquery->is_membership || columns->len != 1)
        subquery->columns = columns;
    else
        subquery->type = ((const SqlNode *)columns->pdata[0])->type;
}

static void translate_operator(Context context, SqlNode *node)
{
    SqlTree *tree = context.tree;
    if (node->kind == NODE_NULL_TEST)
        sql_node_unwrap(node->first)->is_null_tested = true;
    GPtrArray *operands = translate_operands(context, node);
    node->type.kind = KIND_EXACT;
    FOR_EACH_NODE (operand, operands) {
        if (node->kind == NODE_LOGIC)
            coerce_to_truth(tree, operand);
        else if (node->kind == NODE_BITWISE)
            coerce_to_valid(tree, operand);
        else if (node->kind == NODE_CONCATENATION)
            coerce_to_part_of_text(tree, operand, &node->type);
    }
    if (node->kind == NODE_ORDERING)
        coerce_to_compare(tree, operands, USE_ORDERING);
    else if (node->kind == NODE_MATCH)
        coerce_to_pattern(tree, operands);
    else if (node->kind == NODE_CONCATENATION || node->kind == NODE_JSON_PATH)
        node->type.kind = node->kind == NODE_JSON_PATH ? KIND_ANY : KIND_TEXT;
}

static void translate_leaf(Context context, SqlNode *node)
{
    if (node->kind == NODE_COLUMN) {
        scope_resolve(context.tree, context.scope, node);
    } else if (node->kind == NODE_NUMBER) {
        /* What is left to SQLite is hexadecimal, or beyond the range of a double. */
        if (!coerce_to_number_literal(context.tree, node, node->name))
            node->type.kind = strpbrk(node->name, "xX") ? KIND_EXACT : KIND_FLOAT;
    } else if (node->kind != NODE_NULL) {
        node->type.kind = node->kind == NODE_STRING ? KIND_TEXT : KIND_ANY;
        node->rewritten = node->kind == NODE_PARAMETER ? node->name : NULL;
    }
}

static void translate_expression(Context context, SqlNode *node)
{
    SqlTree *tree = context.tree;
    switch (tree->error ? NODE_NAME : node->kind) {
    case NODE_NAME:
        break;
    case NODE_NULL:
    case NODE_NUMBER:
    case NODE_STRING:
    case NODE_BLOB:
    case NODE_PARAMETER:
    case NODE_COLUMN:
        translate_leaf(context, node);
        break;
    case NODE_PARENTHESES:
        node->columns = translate_operands(context, node);
        break;
    case NODE_SUBQUERY:
    case NODE_EXISTS:
        translate_subquery(context, node);
        break;
    case NODE_SIGN:
        translate_operands(context, node);
        rewrite_sign(tree, node);
        break;
    case NODE_ARITHMETIC:
        rewrite_arithmetic(tree, node, translate_operands(context, node), *node->name);
        break;
    case NODE_EQUALITY:
        translate_equality(context, node);
        node->type.kind = KIND_EXACT;
        break;
    case NODE_COLLATE:
        node->type = translate_operand(context, node->first)->type;
        break;
    case NODE_CAST:
        translate_expression(context, node->first);
        rewrite_cast(tree, node);
        break;
    case NODE_CASE:
        translate_case(context, node);
        break;
    case NODE_CALL:
        translate_operands(context, node);
        rewrite_call(tree, node);
        break;
    default:
        translate_operator(context, node);
    }
}

/* FROM */

/* A CTE is translated where it is first read, which is also where SQLite resolves its names. */
static void open_cte(Context context, SqlSource *source, SqlNode *cte)
{
    SqlNode *select = cte->last;
    context.may_be_joined = true;
    if (!select->is_begun)
        translate_select(context, select);
    else if (!select->columns)
        sql_tree_fail(context.tree, "circular reference: %s.", cte->name);
    select->is_recursive |= !select->is_finished;
    /* A recursive CTE must name itself directly, and not inside a subquery. */
    source->may_be_joined &= select->is_finished;
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    SqlNode *name = cte->first;
    for (guint i = 0; select->columns && i < select->columns->len; i++) {
        const SqlNode *column = select->columns->pdata[i];
        sql_source_add_field(context.tree, source,
                             scope_unique_column_name(context.tree, taken,
                                                      name != select ? name->name : column->name),
                             column->type);
        name = name != select ? name->next : name;
    }
}

/* `body` is a TABLE or a SUBQUERY. */
static SqlSource *open_source(Context context, SqlNode *node, SqlNode *body, const char *alias)
{
    SqlTree *tree = context.tree;
    SqlSource *source = sql_source_new(tree, context.aliases, node, alias ? alias : body->name);
    source->body = body;
    source->may_be_joined = context.may_be_joined;
    Context of_cte = context;
    SqlNode *cte = body->kind == NODE_TABLE ? find_cte(&of_cte.selects, body) : NULL;
    if (cte) {
        open_cte(of_cte, source, cte);
    } else if (body->kind == NODE_SUBQUERY) {
        translate_select(context, body->first);
        FOR_EACH_NODE (column, body->first->columns)
            sql_source_add_field(tree, source, column->name, column->type);
    } else if (!tree->error) {
        SqlTable *table = tree->catalog->find_table(tree->catalog->context,
                                                    has_schema(body) ? body->qualifier : NULL,
                                                    table_name(tree, body), &tree->error);
        if (table)
            sql_source_add_table(tree, source, table);
    }
    return source;
}

/* The sources from `first` up to `middle` are joined with all those after them. */
typedef struct {
    const SqlScope *scope;
    guint first;
    guint middle;
} JoinSides;

/* Returns the condition for one column of USING. From then on, the name stands for both columns. */
static const char *write_equality(SqlTree *tree, JoinSides sides, const SqlNode *join,
                                  const char *name)
{
    SqlField *left = scope_find_field(sides.scope, sides.first, sides.middle, name);
    SqlField *right = scope_find_field(sides.scope, sides.middle, sides.scope->sources->len, name);
    if (!left || !right) {
        sql_tree_fail(tree, "cannot join using column %s, which is not in both tables.", name);
        return "";
    }
    GPtrArray *compared = sql_tree_new_array(tree);
    GPtrArray *either = sql_tree_new_array(tree);
    for (int i = 0; i < 2; i++) {
        g_ptr_array_add(compared, sql_field_read(tree, i ? right : left, true));
        g_ptr_array_add(either, sql_field_read(tree, i ? right : left, true));
    }
    coerce_to_compare(tree, compared, USE_EQUALITY);
    right->is_joined_away = true;
    if (join->keeps_right_rows) {
        SqlType type = coerce_to_common_type(tree, either);
        left->joined = sql_node_of_text(tree,
                                        sql_tree_format(tree, "coalesce(%s, %s)",
                                                        sql_node_text(tree, either->pdata[0]),
                                                        sql_node_text(tree, either->pdata[1])),
                                        type);
    }
    return sql_tree_format(tree, "%s = %s", sql_node_text(tree, compared->pdata[0]),
                           sql_node_text(tree, compared->pdata[1]));
}

/* Rewrites a join by USING or NATURAL as one by ON, since its columns may need converting like any
 * others. It does nothing to other joins. */
static void join_by_names(SqlTree *tree, JoinSides sides, SqlNode *join)
{
    SqlNode *natural = sql_node_find(join, NODE_NATURAL);
    SqlNode *using = sql_node_find(join, NODE_USING);
    if (natural && (using || sql_node_find(join, NODE_CONDITION)))
        sql_tree_fail(tree, "a NATURAL join may not have an ON or USING clause.");
    GPtrArray *equalities = sql_tree_new_array(tree);
    for (guint s = sides.middle; natural && s < sides.scope->sources->len; s++) {
        const GPtrArray *fields = ((const SqlSource *)sides.scope->sources->pdata[s])->fields;
        for (guint i = 0; i < fields->len; i++) {
            const SqlField *field = fields->pdata[i];
            if (sql_field_is_in_star(field) &&
                scope_find_field(sides.scope, sides.first, sides.middle, field->name))
                g_ptr_array_add(equalities, (char *)write_equality(tree, sides, join, field->name));
        }
    }
    for (SqlNode *name = using ? using->first : NULL; name; name = name->next)
        g_ptr_array_add(equalities, (char *)write_equality(tree, sides, join, name->name));
    if (natural)
        natural->rewritten = "";
    if (using)
        using->rewritten = "";
    if (equalities->len)
        join->suffix = sql_tree_format(tree, " ON %s ", sql_tree_join(tree, equalities, " AND "));
}

static void open_from(Context context, SqlScope *scope, SqlNode *from);

static void open_item(Context context, SqlScope *scope, SqlNode *item)
{
    SqlNode *body = item->first;
    SqlNode *alias = body->next;
    /* Parentheses around a single table mean nothing. */
    while (body->kind == NODE_FROM && body->child_count == 1) {
        body = body->first->first->first;
        alias = alias ? alias : body->next;
    }
    if (body->kind != NODE_FROM) {
        g_ptr_array_add(scope->sources,
                        open_source(context, item, body, alias ? alias->name : NULL));
        return;
    }
    guint first = scope->sources->len;
    open_from(context, scope, body);
    for (guint i = first; alias && i < scope->sources->len; i++)
        ((SqlSource *)scope->sources->pdata[i])->outer_name = alias->name;
}

/* The context's scope is the one outside this SELECT, since a subquery in FROM does not see the
 * tables beside it. */
static void open_from(Context context, SqlScope *scope, SqlNode *from)
{
    context.may_be_joined |= from->child_count > 1;
    guint first = scope->sources->len;
    FOR_EACH_CHILD (join, from) {
        guint middle = scope->sources->len;
        open_item(context, scope, sql_node_find(join, NODE_SOURCE));
        join_by_names(context.tree, (JoinSides){scope, first, middle}, join);
        SqlNode *hint = sql_node_find(join, NODE_INDEX_HINT);
        const SqlTable *table = ((const SqlSource *)scope->sources->pdata[middle])->table;
        if (hint && table && table->from)
            hint->rewritten = "";
    }
}

/* Translates the ON conditions and the arguments of table functions. These may name any table of
 * the FROM clause. */
static void translate_join_conditions(Context context, SqlNode *node)
{
    if (node->kind == NODE_CONDITION)
        translate_condition(context, node->first);
    else if (node->kind == NODE_TABLE)
        translate_operands(context, node);
    else if (node->kind != NODE_SUBQUERY)
        FOR_EACH_CHILD (child, node)
            translate_join_conditions(context, child);
}

/* Results. Each is a RESULT node, with its `name` and its value as the first child. */

static void add_result(SqlTree *tree, GPtrArray *results, SqlNode *value, const char *name)
{
    SqlNode *result = sql_node_new(tree, NODE_RESULT, value->source);
    result->first = value;
    result->name = name;
    g_ptr_array_add(results, result);
}

static void expand_star(SqlTree *tree, const SqlScope *scope, SqlNode *star)
{
    star->columns = sql_tree_new_array(tree);
    for (guint s = 0; s < scope->sources->len; s++) {
        const SqlSource *source = scope->sources->pdata[s];
        bool is_its_own = star->qualifier && source->name &&
                          g_ascii_strcasecmp(source->name, star->qualifier) == 0;
        bool is_inside =
            !star->qualifier ||
            (source->outer_name && g_ascii_strcasecmp(source->outer_name, star->qualifier) == 0);
        for (guint i = 0; (is_its_own || is_inside) && i < source->fields->len; i++) {
            SqlField *field = source->fields->pdata[i];
            if (sql_field_is_in_star(field) || (is_its_own && field->is_joined_away))
                add_result(tree, star->columns, sql_field_read(tree, field, !is_its_own),
                           field->name);
        }
    }
    if (!star->columns->len && star->qualifier)
        sql_tree_fail(tree, "no such table: %s.", star->qualifier);
    else if (!star->columns->len)
        sql_tree_fail(tree, "no tables specified.");
}

/* A result without an alias gets the name that SQLite would give it, had it not been rewritten. */
static void translate_result(Context context, SqlNode *result)
{
    SqlNode *value = translate_operand(context, result->first);
    while (value->kind == NODE_COLLATE && context.selects->next)
        value = sql_node_unwrap(value->first);
    Text written = result->first->source;
    if (result->first->next)
        result->name = result->first->next->name;
    else
        result->name =
            value->kind == NODE_COLUMN
                ? value->name
                : sql_tree_format(context.tree, "%.*s", (int)written.length, written.bytes);
}

/* Translates a member: a SELECT core or a row of VALUES, which may be one operand of a compound
 * SELECT. Its results go to its `columns`. */
static SqlScope *translate_member(Context context, SqlNode *member)
{
    SqlTree *tree = context.tree;
    SqlScope *scope = SQL_TREE_NEW(tree, SqlScope);
    *scope = (SqlScope){context.scope, sql_tree_new_array(tree), NULL};
    SqlNode *from = sql_node_find(member, NODE_FROM);
    if (from)
        open_from(context, scope, from);
    context.scope = scope;
    member->columns = sql_tree_new_array(tree);
    FOR_EACH_CHILD (child, member) {
        if (member->kind == NODE_ROW) {
            translate_expression(context, child);
            add_result(tree, member->columns, child,
                       sql_tree_format(tree, "column%u", member->columns->len + 1));
        } else if (child->kind == NODE_RESULT) {
            translate_result(context, child);
            g_ptr_array_add(member->columns, child);
        } else if (child->kind == NODE_STAR) {
            expand_star(tree, scope, child);
            g_ptr_array_extend(member->columns, child->columns, NULL, NULL);
        } else {
            scope->results = member->columns;
            if (child->kind == NODE_WINDOW)
                translate_window(context, child);
            else if (child->kind == NODE_GROUP_TERM)
                translate_expression(context, child->first);
            else
                translate_join_conditions(context, child);
        }
    }
    scope->results = member->columns;
    return scope;
}

static const char *write_result(SqlTree *tree, const SqlNode *result)
{
    return sql_tree_format(tree, "%s AS \"%w\"", sql_node_text(tree, result->first), result->name);
}

static void write_member(SqlTree *tree, SqlNode *member, const SqlScope *scope)
{
    FOR_EACH_CHILD (child, member) {
        GPtrArray *expanded = child->kind == NODE_STAR ? sql_tree_new_array(tree) : NULL;
        for (guint i = 0; expanded && i < child->columns->len; i++)
            g_ptr_array_add(expanded, (char *)write_result(tree, child->columns->pdata[i]));
        if (expanded || child->kind == NODE_RESULT)
            child->rewritten =
                expanded ? sql_tree_join(tree, expanded, ", ") : write_result(tree, child);
    }
    for (guint i = 0; i < scope->sources->len; i++) {
        const SqlSource *source = scope->sources->pdata[i];
        source->node->rewritten = sql_source_write(tree, source);
    }
}

static SqlNode *value_at(const SqlNode *member, guint index)
{
    return sql_node_unwrap(((SqlNode *)member->columns->pdata[index])->first);
}

/* Sets the `columns` of a SELECT. Each is a node that stands for the column's name in an outer
 * query. Until all members are known, the types allow for whatever a recursive member may add. */
static void set_columns(SqlTree *tree, SqlNode *select, const GPtrArray *members, bool is_whole)
{
    const SqlNode *first = members->pdata[0];
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    select->columns = sql_tree_new_array(tree);
    for (guint i = 0; i < first->columns->len; i++) {
        GPtrArray *values = sql_tree_new_array(tree);
        FOR_EACH_NODE (member, members) {
            if (i >= member->columns->len)
                continue;
            if (member->is_filter)
                coerce_to_filter(tree, value_at(member, i), value_at(first, i)->type.kind);
            g_ptr_array_add(values, value_at(member, i));
        }
        SqlType type = coerce_to_common_type(tree, values);
        if (!is_whole) {
            type.kind = type.kind ? type.kind : KIND_ANY;
            type.may_be_long |= type.kind == KIND_EXACT || type.kind == KIND_ANY;
            type.is_unformatted |= kind_is_temporal(type.kind);
        }
        const char *name = scope_unique_column_name(
            tree, taken, ((const SqlNode *)first->columns->pdata[i])->name);
        SqlNode *column = sql_node_of_text(tree, sql_tree_format(tree, "\"%w\"", name), type);
        column->name = name;
        g_ptr_array_add(select->columns, column);
    }
}

/* ORDER BY */

static bool is_same_sql(Text a, Text b)
{
    Token in_a = token_at(a.bytes);
    Token in_b = token_at(b.bytes);
    for (; in_a.text.bytes < text_end(a) && in_b.text.bytes < text_end(b);
         in_a = token_after(in_a), in_b = token_after(in_b))
        if (in_a.text.length != in_b.text.length ||
            g_ascii_strncasecmp(in_a.text.bytes, in_b.text.bytes, in_a.text.length) != 0)
            return false;
    return in_a.text.bytes >= text_end(a) && in_b.text.bytes >= text_end(b);
}

static bool is_name_of(const SqlNode *term, const SqlNode *result)
{
    return term->kind == NODE_COLUMN && result->child_count != 1 && !term->qualifier &&
           g_ascii_strcasecmp(result->name, term->name) == 0;
}

static bool is_repetition_of(const SqlNode *term, const SqlNode *result)
{
    const SqlNode *value = sql_node_unwrap(result->first);
    if (term->kind != NODE_COLUMN)
        return is_same_sql(value->source, term->source);
    return value->kind == NODE_COLUMN && value->name &&
           g_ascii_strcasecmp(value->name, term->name) == 0 &&
           (!term->qualifier || !value->qualifier ||
            g_ascii_strcasecmp(value->qualifier, term->qualifier) == 0);
}

static guint find_result(const SqlNode *member, const SqlNode *term,
                         bool (*matches)(const SqlNode *term, const SqlNode *result))
{
    for (guint i = 0; i < member->columns->len; i++)
        if (matches(term, member->columns->pdata[i]))
            return i + 1;
    return 0;
}

/* Returns the number of the result that an ORDER BY term stands for, from 1, or else 0. In a
 * compound SELECT a term must stand for a result, and may do so by repeating its expression. */
static guint find_ordered_result(const GPtrArray *members, const SqlNode *term)
{
    guint64 number = 0;
    if (term->kind == NODE_NUMBER)
        g_ascii_string_to_unsigned(
            term->name, 10, 1, ((const SqlNode *)members->pdata[0])->columns->len, &number, NULL);
    for (guint i = 0; term->kind != NODE_NUMBER && !number && i < members->len; i++) {
        number = find_result(members->pdata[i], term, is_name_of);
        if (!number && members->len > 1)
            number = find_result(members->pdata[i], term, is_repetition_of);
    }
    return (guint)number;
}

/* Returns whether a term of a compound SELECT has become an expression. SQLite does not allow that,
 * so an outer query must do the ordering. */
static bool translate_order_term(Context context, SqlNode *select, const GPtrArray *members,
                                 SqlNode *term)
{
    SqlTree *tree = context.tree;
    SqlNode *value = sql_node_unwrap(term->first);
    while (value->kind == NODE_COLLATE)
        value = sql_node_unwrap(value->first);
    guint number = find_ordered_result(members, value);
    if (!number || number > select->columns->len) {
        if (members->len == 1)
            translate_sort_key(context, term);
        return false;
    }
    const SqlNode *column = select->columns->pdata[number - 1];
    const SqlNode *ordered = members->len == 1 ? value_at(members->pdata[0], number - 1) : column;
    SqlNode *key = sql_node_of_text(tree, sql_node_text(tree, ordered), column->type);
    const char *first_key = NULL;
    bool is_key = !select->is_recursive && coerce_to_sort_key(tree, key, &first_key);
    value->rewritten = key->rewritten ? key->rewritten : sql_tree_format(tree, "%u", number);
    add_first_key(tree, term, first_key);
    return is_key && members->len > 1;
}

/* SELECT */

static void translate_limit(Context context, SqlNode *limit)
{
    context.scope = NULL;
    SqlNode *count = translate_operand(context, limit->first);
    /* SQLite refuses a LIMIT that is not whole, and an exact quotient like 7 / 2 is not. */
    if (count->type.may_be_fraction)
        count->rewritten = sql_tree_format(context.tree, "CAST(%s AS INTEGER)",
                                           sql_node_text(context.tree, count));
}

static void translate_select(Context context, SqlNode *select)
{
    SqlTree *tree = context.tree;
    bool is_outermost = !context.selects;
    context.selects = &(GSList){select, context.selects};
    select->is_begun = true;
    GPtrArray *members = sql_tree_new_array(tree);
    GPtrArray *scopes = sql_tree_new_array(tree);
    FOR_EACH_CHILD (member, select) {
        if (member->kind != NODE_CORE && member->kind != NODE_ROW)
            continue;
        if (members->len == 1)
            set_columns(tree, select, members, false);
        g_ptr_array_add(scopes, translate_member(context, member));
        g_ptr_array_add(members, member);
    }
    set_columns(tree, select, members, true);
    select->is_finished = true;
    context.scope = scopes->pdata[0];
    bool needs_outer_order = false;
    FOR_EACH_CHILD (child, select)
        if (child->kind == NODE_ORDER_TERM)
            needs_outer_order |= translate_order_term(context, select, members, child);
        else if (child->kind == NODE_LIMIT)
            translate_limit(context, child);
    const SqlNode *first = members->pdata[0];
    GPtrArray *outer_results = sql_tree_new_array(tree);
    for (guint i = 0; (!is_outermost || needs_outer_order) && i < first->columns->len; i++) {
        SqlNode *result = first->columns->pdata[i];
        const char *unique = ((const SqlNode *)select->columns->pdata[i])->name;
        if (needs_outer_order)
            g_ptr_array_add(outer_results,
                            (char *)sql_tree_format(tree, "\"%w\" AS \"%w\"", unique,
                                                    is_outermost ? result->name : unique));
        result->name = unique;
    }
    for (guint i = 0; i < members->len; i++)
        write_member(tree, members->pdata[i], scopes->pdata[i]);
    if (needs_outer_order) {
        ((SqlNode *)members->pdata[members->len - 1])->suffix = ")";
        select->rewritten =
            sql_tree_format(tree, "SELECT %s FROM (%s", sql_tree_join(tree, outer_results, ", "),
                            sql_node_text(tree, select));
    }
}

static ValueType type_of_result(SqlType type)
{
    static const ValueType types[] = {
        [KIND_FLOAT] = TYPE_FLOAT,    [KIND_DATE] = TYPE_DATE, [KIND_DATETIME] = TYPE_DATETIME,
        [KIND_ZONED] = TYPE_DATETIME, [KIND_TIME] = TYPE_TIME, [KIND_ANY] = TYPE_EMPTY};
    if (type.kind == KIND_EXACT && type.is_boolean && type.column)
        return TYPE_BOOLEAN;
    if (type.kind == KIND_EXACT)
        return type.may_be_fraction ? TYPE_DECIMAL : TYPE_INTEGER;
    if (type.kind == KIND_TEXT && type.column && !type.is_boolean)
        return type.column->type;
    return type.is_unformatted ? TYPE_EMPTY : types[type.kind];
}

static SqlTree *parse_and_translate(const char *sql, const SqlCatalog *catalog, bool limits_width,
                                    GError **error)
{
    SqlTree *tree = sql_parse(sql, error);
    if (!tree || !tree->root)
        return tree;
    tree->catalog = catalog;
    tree->limits_width = limits_width;
    g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
    translate_select((Context){tree, .aliases = aliases}, tree->root);
    return tree;
}

char *sql_translate(const char *sql, const SqlCatalog *catalog, GArray *results, GError **error)
{
    g_autoptr(SqlTree) tree = parse_and_translate(sql, catalog, false, error);
    /* A statement may read all 2,000 columns of a snapshot, and its row number too. Reading the
     * excess is slower, so it is done only when it has proved to be necessary. */
    if (tree && tree->is_too_wide) {
        sql_tree_free(tree);
        tree = parse_and_translate(sql, catalog, true, error);
    }
    if (!tree || !tree->root)
        return tree ? g_strdup(sql) : NULL;
    const char *select = sql_node_text(tree, tree->root);
    if (tree->error) {
        g_propagate_error(error, g_steal_pointer(&tree->error));
        return NULL;
    }
    for (guint i = 0; i < tree->root->columns->len; i++) {
        SqlType type = ((const SqlNode *)tree->root->columns->pdata[i])->type;
        ResultType result = {type_of_result(type), type.is_untyped, type.is_quotient,
                             type.invalid_sources != NULL, type.column};
        g_array_append_val(results, result);
    }
    /* Keeps any EXPLAIN that came before the SELECT. */
    return g_strdup_printf("%.*s%s", (int)(tree->root->source.bytes - sql), sql, select);
}

static void add_table_names(SqlTree *tree, const SqlNode *node, GSList *selects,
                            GStrvBuilder *names)
{
    GSList *defining = selects;
    if (node->kind == NODE_TABLE && !find_cte(&defining, node) && text_end(node->source)[-1] != ')')
        g_strv_builder_add(names, table_name(tree, node));
    GSList inner = {(SqlNode *)node, selects};
    FOR_EACH_CHILD (child, node)
        add_table_names(tree, child, node->kind == NODE_SELECT ? &inner : selects, names);
}

GStrv sql_list_tables(const char *sql, GError **error)
{
    g_autoptr(SqlTree) tree = sql_parse(sql, error);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    if (tree && tree->root)
        add_table_names(tree, tree->root, NULL, names);
    return tree ? g_strv_builder_end(names) : NULL;
}
