#include "join.h"

#include "coercion.h"

/* Also lets the name stand for both columns from now on. */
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
        g_ptr_array_add(compared, field_read(tree, i ? right : left, true));
        g_ptr_array_add(either, field_read(tree, i ? right : left, true));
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

void join_by_names(SqlTree *tree, JoinSides sides, SqlNode *join)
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
            if (field_is_in_star(field) &&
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
