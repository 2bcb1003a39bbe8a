/* There are three parts. The first converts a single operand for a given use. The second converts
 * the operands of a comparison to the form of one of them, the target. The third finds the common
 * type of values that may each become the result.
 *
 * A conversion wraps the node's SQL in a function of runtime.h, or replaces a literal. */
#include "coercion.h"

#include "base/display.h"
#include "exact.h"
#include "scope.h"
#include "temporal_text.h"
#include "values/literal.h"

enum {
    SHOWN_WIDTH = 40
};

static const char *describe(SqlTree *tree, const SqlNode *node)
{
    return node->type.column ? node->type.column->name
                             : sql_tree_keep(tree, format_value(node->source, SHOWN_WIDTH));
}

static bool is_text_column(const SqlNode *node)
{
    return node->type.kind == KIND_TEXT && node->type.column &&
           node->type.column->type == TYPE_TEXT;
}

/* Whether it is text that can be used as a number only if all its values are numbers. */
static bool must_be_all_numbers(const SqlNode *node)
{
    return is_text_column(node) || (node->type.kind == KIND_TEXT && !node->type.is_stored_text &&
                                    !node->type.invalid_sources);
}

/* Returns the node's name as a SQL string, for the error messages of runtime.h. */
static const char *name_of(SqlTree *tree, const SqlNode *node)
{
    return sql_tree_format(tree, node->type.column ? "'%q'" : "'(%q)'", describe(tree, node));
}

static const char *name_and_use(SqlTree *tree, const SqlNode *node, ValueUse use)
{
    return sql_tree_format(tree, "%s, %d", name_of(tree, node), use);
}

static const char *temporal_arguments(SqlTree *tree, const SqlNode *node, SqlKind kind,
                                      ValueUse use)
{
    return sql_tree_format(tree, "%d, %d, %Q", kind, use, describe(tree, node));
}

static void refuse_text(SqlTree *tree, const SqlNode *node, ValueUse use)
{
    g_autofree char *message = runtime_explain_text(node->type.column->name, use);
    sql_tree_fail(tree, "%s", message);
}

static void note_left_out(const SqlNode *node)
{
    for (GSList *source = node->type.invalid_sources; source; source = source->next)
        ((SqlColumn *)source->data)->leaves_out_invalid = true;
}

static void add_sources(SqlTree *tree, GSList **sources, GSList *added)
{
    for (; added; added = added->next)
        if (!g_slist_find(*sources, added->data)) {
            GSList *link = SQL_TREE_NEW(tree, GSList);
            *link = (GSList){added->data, *sources};
            *sources = link;
        }
}

static void set_number_type(SqlNode *node)
{
    node->type = (SqlType){KIND_EXACT, .may_be_long = true, .is_untyped = true,
                           .is_quotient = node->type.is_quotient,
                           .invalid_sources = node->type.invalid_sources};
}

/* Single values */

/* Makes invalid values null in a column without long numbers. Otherwise one like
 * 0.12345678901234567 among integers would be taken for a long number. */
static void leave_out_text_among_short_numbers(SqlTree *tree, SqlNode *node)
{
    note_left_out(node);
    if (node->type.invalid_sources && kind_is_number(node->type.kind) && !node->type.may_be_long) {
        sql_node_wrap(tree, node, "assay_short", NULL);
        node->type.invalid_sources = NULL;
    }
}

bool coerce_to_number_literal(SqlTree *tree, SqlNode *node, const char *text)
{
    g_auto(Exact) number = {0};
    if (!exact_from_text(&number, text_of(text)))
        return false;
    g_autoptr(GString) canonical = g_string_new(NULL);
    exact_append(canonical, &number);
    bool is_float = number.form == EXACT_FLOAT;
    node->kind = NODE_NUMBER;
    node->name = sql_tree_format(tree, "%s", canonical->str);
    node->type = (SqlType){is_float ? KIND_FLOAT : KIND_EXACT,
                           .may_be_long = exact_is_long(&number) || number.digits == G_MININT64,
                           .may_be_fraction = strchr(text, '.')};
    /* SQLite's own reading of a fraction can miss the nearest double. */
    node->rewritten = is_float || number.scale || node->type.may_be_long
                          ? sql_tree_format(tree, "assay_number(%Q)", text)
                          : node->name;
    return true;
}

void coerce_by_cast(SqlTree *tree, SqlNode *node)
{
    note_left_out(node);
    if (node->type.invalid_sources)
        sql_node_wrap(tree, node, "assay_number", NULL);
    else
        sql_node_wrap(tree, node, "assay_cast_number", name_of(tree, node));
    set_number_type(node);
}

void coerce_to_number(SqlTree *tree, SqlNode *node)
{
    SqlKind kind =
        node->kind == NODE_STRING ? temporal_text_kind(text_of(node->name)) : node->type.kind;
    leave_out_text_among_short_numbers(tree, node);
    if (kind_is_temporal(kind)) {
        sql_tree_fail(tree,
                      "%s is a date or a time, and arithmetic takes numbers.\n"
                      "  Use date(x, '+7 days') to move one, and julianday(a) - julianday(b) or"
                      " unixepoch(a) - unixepoch(b) for a difference.",
                      describe(tree, node));
    } else if (kind_may_be_text(kind) &&
               !(node->kind == NODE_STRING && coerce_to_number_literal(tree, node, node->name))) {
        if (must_be_all_numbers(node))
            sql_node_wrap(tree, node, "assay_text_as_number",
                          name_and_use(tree, node, USE_ARITHMETIC));
        else
            coerce_by_cast(tree, node);
        set_number_type(node);
    }
}

void coerce_to_temporal(SqlTree *tree, SqlNode *node, SqlKind kind, ValueUse use)
{
    sql_node_wrap(tree, node, "assay_temporal", temporal_arguments(tree, node, kind, use));
}

void coerce_to_valid(SqlTree *tree, SqlNode *node)
{
    static const ValueType types[] = {
        [KIND_EXACT] = TYPE_DECIMAL,     [KIND_FLOAT] = TYPE_FLOAT,    [KIND_DATE] = TYPE_DATE,
        [KIND_DATETIME] = TYPE_DATETIME, [KIND_ZONED] = TYPE_DATETIME, [KIND_TIME] = TYPE_TIME,
        [KIND_ANY] = TYPE_EMPTY};
    SqlType *type = &node->type;
    ValueType origin = type->column ? type->column->type : TYPE_EMPTY;
    bool is_hex = type->kind == KIND_TEXT && (origin == TYPE_UUID || origin == TYPE_BINARY);
    ValueType wanted = is_hex ? origin : types[type->kind];
    if (!type->invalid_sources || !wanted)
        return;
    leave_out_text_among_short_numbers(tree, node);
    if (type->invalid_sources)
        sql_node_wrap(tree, node, "assay_valid", sql_tree_format(tree, "%d", wanted));
    if (wanted == TYPE_UUID)
        node->rewritten = sql_tree_format(tree, "%s COLLATE NOCASE", node->rewritten);
    type->invalid_sources = NULL;
}

void coerce_to_truth(SqlTree *tree, SqlNode *node)
{
    if (is_text_column(node))
        sql_node_wrap(tree, node, "assay_text_as_number", name_and_use(tree, node, USE_TRUTH));
    else
        coerce_to_valid(tree, node);
}

void coerce_to_text(SqlTree *tree, SqlNode *node)
{
    if (node->type.kind == KIND_EXACT && node->type.may_be_fraction)
        sql_node_wrap(tree, node, "assay_text", NULL);
}

void coerce_to_part_of_text(SqlTree *tree, SqlNode *node, SqlType *whole)
{
    coerce_to_text(tree, node);
    add_sources(tree, &whole->invalid_sources, node->type.invalid_sources);
    whole->is_stored_text |= node->type.is_stored_text;
}

bool coerce_to_sort_key(SqlTree *tree, SqlNode *node, const char **first_key)
{
    SqlNode *valid = sql_node_of_text(tree, sql_node_text(tree, node), node->type);
    coerce_to_valid(tree, valid);
    *first_key = valid->rewritten ? sql_tree_format(tree, "(%s) ISNULL AND (%s) NOTNULL",
                                                    valid->rewritten, sql_node_text(tree, node))
                                  : NULL;
    if (node->type.may_be_long)
        sql_node_wrap(tree, node, "assay_sort_key", NULL);
    return node->type.may_be_long || *first_key;
}

void coerce_to_distance(SqlTree *tree, SqlNode *node)
{
    coerce_to_valid(tree, node);
    if (node->type.may_be_long)
        sql_node_wrap(tree, node, "assay_double", NULL);
}

/* Comparisons */

static void check_booleans(SqlTree *tree, const GPtrArray *operands)
{
    const SqlNode *boolean = NULL;
    const SqlNode *word = NULL;
    bool truth = false;
    FOR_EACH_NODE (node, operands) {
        if (node->type.is_boolean && node->type.column)
            boolean = node;
        if (node->kind == NODE_STRING &&
            boolean_parse(text_of(node->name), &truth) & ~BOOLEAN_DIGIT)
            word = node;
    }
    const char *name = boolean ? boolean->type.column->name : NULL;
    if (boolean && word)
        sql_tree_fail(tree, "in SQL, %s is 0 or 1, and never '%s'.\n  Write %s, or NOT %s.", name,
                      word->name, name, name);
}

void coerce_to_pattern(SqlTree *tree, const GPtrArray *operands)
{
    check_booleans(tree, operands);
    FOR_EACH_NODE (node, operands)
        coerce_to_text(tree, node);
}

/* The operands of one comparison, none of them a row value. */
typedef struct {
    SqlTree *tree;
    const GPtrArray *operands;
    ValueUse use;
    bool is_pair; /* there are just two operands, and they are not part of a row value */
    bool is_join; /* it is an equality without a constant, which an index may serve */
} SqlComparison;

static guint rank_of(const SqlNode *node)
{
    return node->field ? node->field->source->rank : 0;
}

static void convert(const SqlComparison *comparison, SqlNode *node, const char *function,
                    const char *more)
{
    if (!comparison->is_join || !sql_field_convert(comparison->tree, node, function, more))
        sql_node_wrap(comparison->tree, node, function, more);
}

/* Whether a string is one of the invalid values of the other operand. It is then matched as text,
 * even if it could be read as something else. */
static bool names_invalid_value(const SqlComparison *comparison, const SqlNode *literal)
{
    const SqlCatalog *catalog = comparison->tree->catalog;
    const SqlNode *first = comparison->operands->pdata[0];
    const SqlNode *other = first == literal ? comparison->operands->pdata[1] : first;
    for (GSList *source = other->type.invalid_sources; source && comparison->use == USE_EQUALITY;
         source = source->next)
        if (catalog->is_invalid_value(catalog->context, source->data, literal->name))
            return true;
    return false;
}

static void refuse_beside_temporal(SqlTree *tree, const SqlNode *node, const SqlNode *temporal)
{
    SqlKind kind = temporal->type.kind;
    if (node->type.column && kind_is_number(node->type.kind))
        sql_tree_fail(tree,
                      "%s holds numbers in this snapshot, which SQL cannot compare with a %s.\n"
                      "  Pin its type with --type.",
                      describe(tree, node), kind == KIND_TIME ? "time" : "date");
    else if (kind_is_temporal(node->type.kind))
        sql_tree_fail(tree,
                      "%s cannot be compared with %s, since only one of them has a date.\n"
                      "  time(x) gives the time of day alone.",
                      describe(tree, temporal), describe(tree, node));
    else
        sql_tree_fail(
            tree, "%s cannot be compared with %s in SQL.\n  Write it like '%s', with the quotes.",
            describe(tree, temporal), describe(tree, node), temporal_text_example(kind));
}

/* Rewrites a string in the format of this kind if it is a date or time. Returns what it turned out
 * to be. */
static TemporalText convert_temporal_literal(SqlTree *tree, SqlNode *literal, SqlKind kind)
{
    g_autoptr(GString) converted = g_string_new(NULL);
    TemporalText outcome = temporal_text_convert(converted, text_of(literal->name), kind);
    if (outcome == TEMPORAL_TEXT_CONVERTED)
        literal->rewritten = sql_tree_format(tree, "%Q", converted->str);
    return outcome;
}

/* Whether a small number is compared with a date that has a default, as in ifnull(day, 0) = 0. */
static bool is_default_for_temporal(const SqlComparison *comparison, const SqlNode *node,
                                    const SqlNode *target)
{
    return comparison->use == USE_EQUALITY && target->type.may_be_number &&
           node->kind == NODE_NUMBER && strlen(node->name) < strlen("2027");
}

/* Converts all operands to the format of `target`. */
static void compare_temporals(const SqlComparison *comparison, const SqlNode *target)
{
    SqlTree *tree = comparison->tree;
    SqlKind kind = target->type.kind;
    bool is_ordering = comparison->use == USE_ORDERING;
    FOR_EACH_NODE (node, comparison->operands) {
        SqlKind own = node->type.kind;
        if (is_ordering && kind_is_temporal(own))
            coerce_to_valid(tree, node);
        if (node->kind == NODE_STRING) {
            if (!names_invalid_value(comparison, node) &&
                !temporal_text_is_comparable(convert_temporal_literal(tree, node, kind),
                                             text_of(node->name), is_ordering))
                refuse_beside_temporal(tree, node, target);
        } else if (kind_is_number(own) ||
                   (kind_is_temporal(own) && (own == KIND_TIME) != (kind == KIND_TIME))) {
            if (!is_default_for_temporal(comparison, node, target))
                refuse_beside_temporal(tree, node, target);
        } else if (own && (own != kind || node->type.is_unformatted)) {
            ValueUse checked = comparison->is_join && node->field ? USE_JOIN : comparison->use;
            ValueUse use = kind_is_temporal(own) ? USE_UNCHECKED : checked;
            convert(comparison, node, "assay_temporal", temporal_arguments(tree, node, kind, use));
        }
    }
}

static void convert_string_to_number(const SqlComparison *comparison, SqlNode *literal,
                                     const SqlNode *target)
{
    SqlTree *tree = comparison->tree;
    if (names_invalid_value(comparison, literal) ||
        coerce_to_number_literal(tree, literal, literal->name))
        return;
    ValueType type = type_of_value(text_of(literal->name));
    if (type_is_temporal(type) && target->type.column)
        refuse_beside_temporal(tree, target,
                               &(SqlNode){.type.kind = type == TYPE_TIME ? KIND_TIME : KIND_DATE});
    else if (type_is_number(type) || type_is_temporal(type) || comparison->use == USE_ORDERING)
        sql_tree_fail(
            tree, "%s is a number, but SQL cannot read %s as one.\n  Write numbers like -1234.5.",
            describe(tree, target), describe(tree, literal));
}

/* Returns the literal numbers as a SQL string like ' 1 2.5 ', or NULL if there are none. */
static const char *list_number_literals(SqlTree *tree, const GPtrArray *operands)
{
    GPtrArray *numbers = sql_tree_new_array(tree);
    FOR_EACH_NODE (node, operands)
        if (node->kind == NODE_NUMBER)
            g_ptr_array_add(numbers, (char *)node->name);
    return numbers->len ? sql_tree_format(tree, "' %q '", sql_tree_join(tree, numbers, " ")) : NULL;
}

static void convert_text_to_number(const SqlComparison *comparison, SqlNode *node)
{
    SqlTree *tree = comparison->tree;
    bool is_ordering = comparison->use == USE_ORDERING;
    const char *literals =
        is_text_column(node) ? list_number_literals(tree, comparison->operands) : NULL;
    if (is_ordering && is_text_column(node))
        refuse_text(tree, node, USE_ORDERING);
    else if (is_ordering && must_be_all_numbers(node))
        sql_node_wrap(tree, node, "assay_text_as_number", name_and_use(tree, node, USE_ORDERING));
    else if (literals)
        sql_node_wrap(tree, node, "assay_text_beside_numbers",
                      sql_tree_format(tree, "%Q, %s", node->type.column->name, literals));
    else
        convert(comparison, node, "assay_number", NULL);
    set_number_type(node);
}

/* a < b becomes assay_compare(a, b) < 0, which is quicker than making two keys. */
static void order_by_difference(SqlTree *tree, SqlNode *left, SqlNode *right)
{
    sql_node_wrap(tree, left, "assay_compare", sql_node_text(tree, right));
    right->rewritten = "0";
}

static void compare_numbers(const SqlComparison *comparison, const SqlNode *target)
{
    SqlTree *tree = comparison->tree;
    bool is_ordering = comparison->use == USE_ORDERING;
    guint target_rank = rank_of(target);
    bool has_float = false;
    bool has_long = false;
    FOR_EACH_NODE (node, comparison->operands) {
        if (node->kind == NODE_STRING)
            convert_string_to_number(comparison, node, target);
        else if (kind_may_be_text(node->type.kind))
            convert_text_to_number(comparison, node);
        if (is_ordering)
            leave_out_text_among_short_numbers(tree, node);
        has_float |= node->type.kind == KIND_FLOAT;
        has_long |= node->type.may_be_long;
    }
    if (is_ordering && has_long && !has_float && comparison->is_pair) {
        order_by_difference(tree, comparison->operands->pdata[0], comparison->operands->pdata[1]);
        return;
    }
    FOR_EACH_NODE (node, comparison->operands) {
        if (has_float && node->type.may_be_long)
            convert(comparison, node, "assay_double", NULL);
        if (is_ordering && has_long) {
            sql_node_wrap(tree, node, has_float ? "assay_valid" : "assay_key",
                          has_float ? sql_tree_format(tree, "%d", TYPE_FLOAT) : NULL);
        } else if (is_ordering) {
            coerce_to_valid(tree, node);
        } else if (node->type.has_affinity && rank_of(node) < target_rank &&
                   !target->type.has_affinity) {
            sql_node_wrap(tree, node, "+", NULL);
        }
    }
}

/* Text is compared as text, unless a text column is plainly meant as something else. */
static void check_text_column(const SqlComparison *comparison, SqlNode *column)
{
    SqlTree *tree = comparison->tree;
    const SqlCatalog *catalog = tree->catalog;
    const SqlColumn *origin = column->type.column;
    bool has_date = false;
    bool has_collate = false;
    bool prevents_index = false;
    FOR_EACH_NODE (other, comparison->operands) {
        /* A text column's affinity would prevent an index on a later column that has no
         * affinity. */
        prevents_index |=
            comparison->is_join && column->field && rank_of(other) > rank_of(column) &&
            (!other->type.kind || (other->type.kind == KIND_TEXT && !other->field->column));
        has_collate |= other->kind == NODE_COLLATE || other->type.has_set_case;
        SqlKind kind =
            other->kind == NODE_STRING ? temporal_text_kind(text_of(other->name)) : KIND_TEXT;
        has_date |= kind >= KIND_DATE && kind <= KIND_ZONED;
        if (other != column && other->kind != NODE_STRING && column->field &&
            comparison->use == USE_ORDERING &&
            (other->type.kind == KIND_ANY ||
             catalog->is_text_by_accident(catalog->context, origin)))
            sql_node_wrap(tree, other, "assay_ordered_with_text",
                          sql_tree_format(tree, "%s, %Q", column->rewritten, origin->name));
    }
    if (has_date)
        sql_node_wrap(tree, column, "assay_text_beside_date",
                      name_and_use(tree, column, comparison->use));
    if (prevents_index)
        column->rewritten = sql_tree_format(tree, "+%s", column->rewritten);
    /* A function's result has lost the column's collation, so it is put back. It is not after upper
     * or lower, whose caller cares about case. */
    if (origin->ignores_case && !column->field && !has_collate)
        column->rewritten =
            sql_tree_format(tree, "(%s) COLLATE NOCASE", sql_node_text(tree, column));
}

static void compare_others(const SqlComparison *comparison)
{
    bool has_long = false;
    FOR_EACH_NODE (node, comparison->operands)
        has_long |= node->type.may_be_long;
    FOR_EACH_NODE (node, comparison->operands) {
        if (is_text_column(node))
            check_text_column(comparison, node);
        if (comparison->use == USE_ORDERING)
            coerce_to_valid(comparison->tree, node);
        if (comparison->use == USE_ORDERING && has_long)
            sql_node_wrap(comparison->tree, node, "assay_sort_key", NULL);
    }
}

/* Returns the operand that the others are converted to, or NULL if there is no number, date or
 * time. A date or time is preferred to a number. A later table is preferred to an earlier one,
 * since that is where a join needs its index. */
static const SqlNode *find_target(const GPtrArray *operands)
{
    const SqlNode *target = NULL;
    FOR_EACH_NODE (node, operands) {
        bool is_temporal = kind_is_temporal(node->type.kind);
        if (!is_temporal && !kind_is_number(node->type.kind))
            continue;
        if (!target ||
            (is_temporal == kind_is_temporal(target->type.kind) ? rank_of(node) > rank_of(target)
                                                                : is_temporal))
            target = node;
    }
    return target;
}

static bool is_quoted_number(const SqlNode *node)
{
    g_auto(Exact) number = {0};
    return node->kind == NODE_STRING && exact_from_text(&number, text_of(node->name));
}

/* A quoted number is a number when it is compared with coalesce(total, 'none'). In zip IN ('01234',
 * 56789) it is a code, and so the unquoted numbers become text too. */
static void resolve_quoted_numbers(SqlTree *tree, const GPtrArray *operands, ValueUse use)
{
    bool has_quoted = false;
    bool has_numbers = false;
    FOR_EACH_NODE (node, operands) {
        has_quoted |= is_quoted_number(node);
        has_numbers |= node->type.kind == KIND_ANY && node->type.may_be_number;
    }
    const SqlNode *first = operands->pdata[0];
    bool are_codes = has_quoted && use == USE_EQUALITY && first->type.kind == KIND_TEXT &&
                     first->kind != NODE_STRING;
    FOR_EACH_NODE (node, operands)
        if (are_codes && node->kind == NODE_NUMBER) {
            node->kind = NODE_STRING;
            node->type = (SqlType){.kind = KIND_TEXT};
            node->rewritten = sql_tree_format(tree, "%Q", node->name);
        } else if (has_numbers && node->kind == NODE_STRING) {
            coerce_to_number_literal(tree, node, node->name);
        }
}

static void compare_values(SqlTree *tree, const GPtrArray *operands, ValueUse use, bool is_pair)
{
    bool is_join = use == USE_EQUALITY;
    FOR_EACH_NODE (node, operands)
        is_join &= !sql_node_is_constant(node);
    SqlComparison comparison = {tree, operands, use, is_pair, is_join};
    resolve_quoted_numbers(tree, operands, use);
    const SqlNode *target = find_target(operands);
    check_booleans(tree, operands);
    if (!target)
        compare_others(&comparison);
    else if (kind_is_temporal(target->type.kind))
        compare_temporals(&comparison, target);
    else
        compare_numbers(&comparison, target);
}

static guint width_of(const SqlNode *node)
{
    return node->columns ? node->columns->len : 1;
}

/* A subquery's columns are converted by a query around it. */
static void apply_to_subquery(SqlTree *tree, SqlNode *subquery)
{
    GPtrArray *results = sql_tree_new_array(tree);
    bool has_changed = false;
    FOR_EACH_NODE (column, subquery->columns) {
        has_changed |= column->rewritten != NULL;
        g_ptr_array_add(results, (char *)sql_node_text(tree, column));
    }
    if (has_changed)
        subquery->rewritten =
            sql_tree_format(tree, "(SELECT %s FROM %s)", sql_tree_join(tree, results, ", "),
                            sql_node_text(tree, subquery));
}

void coerce_to_compare(SqlTree *tree, const GPtrArray *operands, ValueUse use)
{
    guint width = width_of(operands->pdata[0]);
    bool is_pair = operands->len == 2;
    FOR_EACH_NODE (node, operands) {
        if (width_of(node) != width)
            return; /* SQLite reports the error */
        is_pair &= !node->columns;
    }
    for (guint i = 0; i < width && operands->len > 1; i++) {
        GPtrArray *values = sql_tree_new_array(tree);
        FOR_EACH_NODE (node, operands)
            g_ptr_array_add(values, node->columns ? node->columns->pdata[i] : node);
        compare_values(tree, values, use, is_pair);
    }
    FOR_EACH_NODE (node, operands)
        if (node->kind == NODE_SUBQUERY && node->columns)
            apply_to_subquery(tree, node);
}

/* Common types */

/* Text, dates and times win over numbers, so that coalesce(amount, 0) is checked as amount is. */
static SqlKind common_kind(SqlKind a, SqlKind b)
{
    if (a > b)
        return common_kind(b, a);
    if (!a || a == b || kind_is_number(a))
        return b;
    if (kind_is_temporal(a) && kind_is_temporal(b))
        return b == KIND_TIME ? KIND_TEXT : b;
    return kind_is_temporal(a) ? a : KIND_ANY;
}

/* Text that is not a literal is left as it is, since it may be a note that only looks like a
 * date. */
static void give_common_temporal(SqlTree *tree, SqlNode *node, SqlType *common)
{
    SqlKind own = node->type.kind;
    if (node->kind == NODE_STRING)
        common->is_unformatted |=
            convert_temporal_literal(tree, node, common->kind) != TEMPORAL_TEXT_CONVERTED;
    else if (!kind_is_temporal(own))
        common->is_unformatted |= own != KIND_NULL;
    else if (own != common->kind)
        coerce_to_temporal(tree, node, common->kind, USE_UNCHECKED);
}

/* A string does not decide the kind, as in coalesce(total, 'none'). It can only widen a date to a
 * timestamp. */
static SqlKind find_common_kind(const GPtrArray *values)
{
    SqlKind kind = KIND_NULL;
    FOR_EACH_NODE (node, values)
        if (node->kind != NODE_STRING)
            kind = common_kind(kind, node->type.kind);
    FOR_EACH_NODE (node, values) {
        if (node->kind != NODE_STRING)
            continue;
        SqlKind widened = common_kind(
            kind, kind_is_temporal(kind) ? temporal_text_kind(text_of(node->name)) : KIND_TEXT);
        if (kind_is_number(kind))
            kind = KIND_ANY;
        else if (kind_is_temporal(widened) || !kind_is_temporal(kind))
            kind = widened;
    }
    return kind;
}

static bool suits_booleans(const SqlNode *node)
{
    if (node->kind == NODE_NUMBER)
        return g_str_equal(node->name, "0") || g_str_equal(node->name, "1");
    return node->type.is_boolean || !node->type.kind || node->kind == NODE_STRING;
}

/* Turns quoted numbers into numbers if all other values are numbers, as in coalesce(total, '0'). A
 * code like '007' stays text. */
static void unquote_among_numbers(SqlTree *tree, const GPtrArray *values)
{
    bool has_number = false;
    FOR_EACH_NODE (node, values) {
        bool is_code = node->kind == NODE_STRING && *node->name == '0' && is_digit(node->name[1]);
        if (node->type.kind && !kind_is_number(node->type.kind) &&
            (is_code || !is_quoted_number(node)))
            return;
        has_number |= kind_is_number(node->type.kind);
    }
    FOR_EACH_NODE (node, values)
        if (has_number && node->kind == NODE_STRING)
            coerce_to_number_literal(tree, node, node->name);
}

void coerce_to_filter(SqlTree *tree, SqlNode *node, SqlKind filtered)
{
    if (kind_is_number(filtered) && node->type.kind == KIND_TEXT) {
        sql_node_wrap(tree, node, "assay_number", NULL);
        node->type = (SqlType){.kind = filtered};
    } else if (filtered == KIND_TEXT && kind_is_number(node->type.kind)) {
        coerce_to_text(tree, node);
        node->rewritten = sql_tree_format(tree, "CAST(%s AS TEXT)", sql_node_text(tree, node));
        node->type = (SqlType){.kind = KIND_TEXT};
    }
}

SqlType coerce_to_common_type(SqlTree *tree, const GPtrArray *values)
{
    if (values->len == 1)
        return ((const SqlNode *)values->pdata[0])->type;
    unquote_among_numbers(tree, values);
    SqlType common = {.kind = find_common_kind(values)};
    bool is_all_boolean = true;
    FOR_EACH_NODE (node, values) {
        const SqlType *type = &node->type;
        common.may_be_long |= type->may_be_long && common.kind != KIND_FLOAT;
        common.may_be_fraction |= type->may_be_fraction;
        common.is_untyped |= type->is_untyped;
        common.is_quotient |= type->is_quotient;
        common.is_unformatted |= type->is_unformatted;
        common.is_boolean |= type->is_boolean;
        common.may_be_number |= type->may_be_number || kind_is_number(type->kind);
        common.is_stored_text |= type->is_stored_text;
        common.has_set_case |= type->has_set_case;
        is_all_boolean &= suits_booleans(node);
        bool is_outweighed = common.kind == KIND_TEXT
                                 ? type->kind != KIND_TEXT
                                 : kind_is_temporal(common.kind) && !kind_is_temporal(type->kind);
        if (!common.column && type->kind && !is_outweighed)
            common.column = type->column;
        add_sources(tree, &common.invalid_sources, type->invalid_sources);
        if (kind_is_temporal(common.kind))
            give_common_temporal(tree, node, &common);
        else if (common.kind == KIND_FLOAT && type->kind == KIND_EXACT)
            sql_node_wrap(tree, node, "assay_double", NULL);
    }
    common.is_boolean &= is_all_boolean;
    return common;
}
