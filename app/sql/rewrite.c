#include "rewrite.h"

#include "coercion.h"
#include "exact.h"
#include "tokenizer.h"

/* Arithmetic */

/* Adds an operand to the node's program for assay_calculate. If the operand is arithmetic too, its
 * whole program is inlined where it fits. Nested calls are slower, and soon overflow the stack of
 * SQLite's parser. */
static void add_to_program(SqlTree *tree, SqlNode *node, SqlNode *operand, guint max_operands)
{
    coerce_to_number(tree, operand);
    if (operand->steps && operand->arguments->len <= max_operands) {
        node->steps = sql_tree_format(tree, "%s%s", node->steps, operand->steps);
        g_ptr_array_extend(node->arguments, operand->arguments, NULL, NULL);
    } else {
        node->steps = sql_tree_format(tree, "%s%c", node->steps,
                                      operand->type.kind == KIND_FLOAT ? 'f' : 'e');
        g_ptr_array_add(node->arguments, (char *)sql_node_text(tree, operand));
    }
}

static bool is_short_integer(const SqlNode *node)
{
    return !node->type.may_be_long && !node->type.may_be_fraction;
}

void rewrite_arithmetic(SqlTree *tree, SqlNode *node, const GPtrArray *operands, char symbol)
{
    SqlNode *left = operands->pdata[0];
    SqlNode *right = operands->pdata[1];
    node->steps = "";
    node->arguments = sql_tree_new_array(tree);
    add_to_program(tree, node, left, MAX_CALCULATED_OPERANDS - 1);
    add_to_program(tree, node, right, MAX_CALCULATED_OPERANDS - node->arguments->len);
    node->steps = sql_tree_format(tree, "%s%c", node->steps, symbol);
    node->rewritten = sql_tree_format(tree, "assay_calculate(%Q, %s)", node->steps,
                                      sql_tree_join(tree, node->arguments, ", "));
    if (left->type.kind == KIND_FLOAT || right->type.kind == KIND_FLOAT)
        node->type = (SqlType){.kind = KIND_FLOAT};
    else
        node->type = (SqlType){
            KIND_EXACT,
            .may_be_long = symbol != '%' || !is_short_integer(left) || !is_short_integer(right),
            .may_be_fraction =
                left->type.may_be_fraction || right->type.may_be_fraction || symbol == '/',
            .is_untyped = left->type.is_untyped || right->type.is_untyped,
            .is_quotient = left->type.is_quotient || right->type.is_quotient || symbol == '/'};
}

/* Returns the type of a number that is computed from this operand. It is never invalid. */
static SqlType number_like(const SqlNode *operand)
{
    SqlType type = operand->type;
    return (SqlType){type.kind == KIND_FLOAT ? KIND_FLOAT : KIND_EXACT,
                     .may_be_long = type.may_be_long, .may_be_fraction = type.may_be_fraction,
                     .is_untyped = type.is_untyped, .is_quotient = type.is_quotient};
}

void rewrite_sign(SqlTree *tree, SqlNode *sign)
{
    SqlNode *operand = sql_node_unwrap(sign->first);
    if (*sign->name == '+') {
        sign->type = operand->type;
        sign->type.has_affinity = false;
        return;
    }
    bool is_plain_literal = operand->kind == NODE_NUMBER &&
                            !g_ascii_isalpha(*operand->source.bytes) && operand->rewritten &&
                            !operand->first;
    const char *literal =
        is_plain_literal
            ? sql_tree_format(tree, "-%.*s", (int)operand->source.length, operand->source.bytes)
            : "";
    if (coerce_to_number_literal(tree, sign, literal))
        return;
    coerce_to_number(tree, operand);
    if (operand->type.may_be_long)
        sign->rewritten =
            sql_tree_format(tree, "assay_calculate('ee-', 0, %s)", sql_node_text(tree, operand));
    else
        coerce_to_valid(tree, operand);
    sign->type = number_like(operand);
}

/* Rounds `operand`, which is a number, into `node`. `places` is SQL. */
static void write_rounding(SqlTree *tree, SqlNode *node, const SqlNode *operand, const char *places,
                           Rounding rounding)
{
    node->rewritten = sql_tree_format(tree, "assay_round(%s, %s, %d)", sql_node_text(tree, operand),
                                      places, rounding);
    node->type = number_like(operand);
    node->type.is_quotient = false;
    node->type.may_be_fraction &= !g_str_equal(places, "0");
    /* Rounding to tens or more can add a digit. */
    node->type.may_be_long |= !is_digit(*places) && node->type.kind == KIND_EXACT;
    if (node->type.kind == KIND_FLOAT)
        sql_node_wrap(tree, node, "assay_double", NULL);
}

/* Casts */

static void cast_to_temporal(SqlTree *tree, SqlNode *cast, SqlNode *operand, SqlKind kind)
{
    coerce_to_valid(tree, operand);
    coerce_to_temporal(tree, operand, kind, USE_CAST);
    cast->rewritten =
        sql_tree_format(tree, kind == KIND_DATE ? "date(%s)" : "%s", operand->rewritten);
    cast->type.kind = kind;
}

static void cast_to_number(SqlTree *tree, SqlNode *cast, SqlNode *operand, ValueType affinity)
{
    coerce_to_valid(tree, operand);
    if (!kind_is_number(operand->type.kind)) {
        coerce_by_cast(tree, operand);
        coerce_to_valid(tree, operand); /* text that was made from invalid values */
    }
    operand->type.is_untyped = false;
    if (affinity == TYPE_FLOAT) {
        cast->rewritten = sql_tree_format(tree, "assay_double(%s)", sql_node_text(tree, operand));
        cast->type.kind = KIND_FLOAT;
        return;
    }
    operand->type.may_be_long |= operand->type.kind == KIND_FLOAT;
    operand->type.kind = KIND_EXACT;
    if (affinity == TYPE_INTEGER) {
        write_rounding(tree, cast, operand, "0", ROUND_TOWARD_ZERO);
        return;
    }
    /* Like DECIMAL(10, 2). Without a scale, every place is kept. */
    const SqlNode *scale = cast->first->next ? cast->first->next->next : NULL;
    operand->type.may_be_fraction = true;
    write_rounding(tree, cast, operand, scale ? sql_node_text(tree, scale) : "9223372036854775807",
                   ROUND_HALF_AWAY);
    cast->type.is_quotient = !scale && operand->type.is_quotient;
}

/* Recognises the type names of other databases, which SQLite would take for numbers. Returns
 * KIND_NULL for any other name. */
static SqlKind kind_of_other_databases(Text type)
{
    if (token_text_is(type, "DATE TIME"))
        return g_ascii_toupper(*type.bytes) == 'D' ? KIND_DATE : KIND_TIME;
    if (token_text_is(type, "DATETIME DATETIME2 SMALLDATETIME TIMESTAMP"))
        return KIND_DATETIME;
    if (token_text_is(type, "DATETIMEOFFSET TIMESTAMPTZ"))
        return KIND_ZONED;
    return token_text_is(type, "UNIQUEIDENTIFIER UUID STRING") ? KIND_TEXT : KIND_NULL;
}

void rewrite_cast(SqlTree *tree, SqlNode *cast)
{
    SqlNode *operand = sql_node_unwrap(cast->first);
    SqlKind kind = kind_of_other_databases(text_of(cast->name));
    ValueType affinity = sql_affinity_of(cast->name);
    if (kind == KIND_TEXT || affinity == TYPE_TEXT) {
        coerce_to_part_of_text(tree, operand, &cast->type);
        cast->rewritten = sql_tree_format(tree, "CAST(%s AS TEXT)", sql_node_text(tree, operand));
        cast->type.kind = KIND_TEXT;
    } else if (affinity == TYPE_BINARY) {
        cast->type.kind = KIND_ANY;
    } else if (kind) {
        cast_to_temporal(tree, cast, operand, kind);
    } else {
        cast_to_number(tree, cast, operand, affinity);
    }
}

/* Functions */

/* A call with as many arguments as its function takes. */
typedef struct {
    SqlTree *tree;
    SqlNode *node;
    const char *name; /* in lower case */
    const GPtrArray *arguments;
    SqlNode *first; /* the first argument, or NULL */
} SqlCall;

static void rewrite_aggregate(const SqlCall *call)
{
    coerce_to_number(call->tree, call->first);
    SqlType *type = &call->node->type;
    *type = number_like(call->first);
    if (type->kind == KIND_FLOAT) {
        coerce_to_valid(call->tree, call->first);
        return;
    }
    call->node->first->rewritten = sql_tree_format(call->tree, "assay_%s", call->name);
    type->may_be_long = true;
    type->is_quotient |= g_str_equal(call->name, "avg");
    type->may_be_fraction |= type->is_quotient;
}

static void rewrite_extreme(const SqlCall *call)
{
    SqlTree *tree = call->tree;
    bool has_number = false;
    FOR_EACH_NODE (argument, call->arguments)
        has_number |= kind_is_number(argument->type.kind);
    FOR_EACH_NODE (argument, call->arguments) {
        if (has_number && argument->type.kind != KIND_ANY)
            coerce_to_number(tree, argument);
        coerce_to_valid(tree, argument);
    }
    SqlType type = coerce_to_common_type(tree, call->arguments);
    if (type.may_be_long && type.kind == KIND_EXACT && call->arguments->len > 1) {
        call->node->first->rewritten =
            g_str_equal(call->name, "min") ? "assay_least" : "assay_greatest";
    } else if (type.may_be_long) {
        /* SQLite's own min or max is kept, because it makes the other results of the SELECT come
         * from its row. */
        FOR_EACH_NODE (argument, call->arguments)
            sql_node_wrap(tree, argument, "assay_sort_key", NULL);
        sql_node_wrap(tree, call->node, "assay_unkey", NULL);
    }
    call->node->type = type;
}

static void rewrite_abs(const SqlCall *call)
{
    coerce_to_number(call->tree, call->first);
    if (call->first->type.may_be_long)
        call->node->first->rewritten = "assay_abs";
    else
        coerce_to_valid(call->tree, call->first);
    call->node->type = number_like(call->first);
}

static void rewrite_round(const SqlCall *call)
{
    static const char *const names[] = {[ROUND_HALF_AWAY] = "round",
                                        [ROUND_FLOOR] = "floor",
                                        [ROUND_CEILING] = "ceil",
                                        [ROUND_TOWARD_ZERO] = "trunc"};
    Rounding rounding = 0;
    while (!g_str_has_prefix(call->name, names[rounding]))
        rounding++;
    coerce_to_number(call->tree, call->first);
    write_rounding(call->tree, call->node, call->first,
                   call->arguments->len > 1 ? sql_node_text(call->tree, call->arguments->pdata[1])
                                            : "0",
                   rounding);
}

static void rewrite_mod(const SqlCall *call)
{
    rewrite_arithmetic(call->tree, call->node, call->arguments, '%');
}

static void rewrite_coalesce(const SqlCall *call)
{
    call->node->type = coerce_to_common_type(call->tree, call->arguments);
}

static void rewrite_iif(const SqlCall *call)
{
    coerce_to_truth(call->tree, call->first);
    call->node->type = coerce_to_common_type(
        call->tree, sql_node_operands(call->tree, call->node->first->next->next));
}

/* The result is the first argument as it was before it was converted for the comparison. */
static void rewrite_nullif(const SqlCall *call)
{
    SqlTree *tree = call->tree;
    const char *value = sql_node_text(tree, call->first);
    const char *before = call->first->rewritten;
    SqlType type = call->first->type;
    coerce_to_compare(tree, call->arguments, USE_EQUALITY);
    if (call->first->rewritten != before)
        call->node->rewritten =
            sql_tree_format(tree, "iif((%s) = (%s), NULL, %s)", call->first->rewritten,
                            sql_node_text(tree, call->arguments->pdata[1]), value);
    call->node->type = type;
}

/* The result is the first argument, or the third if there is one, as in lag(x, 1, 0). */
static void rewrite_pass_through(const SqlCall *call)
{
    GPtrArray *values = sql_tree_new_array(call->tree);
    for (guint i = 0; i < call->arguments->len; i += 2)
        g_ptr_array_add(values, call->arguments->pdata[i]);
    call->node->type = coerce_to_common_type(call->tree, values);
    /* The second argument of likelihood must be a plain literal. */
    if (g_str_equal(call->name, "likelihood") && call->arguments->len > 1)
        ((SqlNode *)call->arguments->pdata[1])->rewritten = NULL;
}

static void take_texts(const SqlCall *call)
{
    FOR_EACH_NODE (argument, call->arguments)
        coerce_to_text(call->tree, argument);
}

static void rewrite_text_edit(const SqlCall *call)
{
    coerce_to_part_of_text(call->tree, call->first, &call->node->type);
    for (guint i = 1; i < call->arguments->len; i++)
        coerce_to_text(call->tree, call->arguments->pdata[i]);
}

/* A column that was trimmed or changed in case is still checked as that column. */
static void rewrite_trim_or_case(const SqlCall *call)
{
    rewrite_text_edit(call);
    const SqlType *given = &call->first->type;
    SqlType *type = &call->node->type;
    if (kind_is_temporal(given->kind) && call->arguments->len == 1)
        *type = *given;
    type->column = given->kind == KIND_TEXT || given->is_boolean ? given->column : type->column;
    type->is_boolean = given->is_boolean;
    type->has_set_case = given->has_set_case || token_text_is(text_of(call->name), "LOWER UPPER");
}

static void take_valid_values(const SqlCall *call)
{
    FOR_EACH_NODE (argument, call->arguments)
        coerce_to_valid(call->tree, argument);
}

/* SQLite's date functions know only ISO text, and give null for '20270131' or '9:30'. */
static void take_temporal(const SqlCall *call)
{
    take_valid_values(call);
    guint position = g_str_equal(call->name, "strftime");
    bool is_count_of_seconds = false;
    for (guint i = position + 1; i < call->arguments->len; i++) {
        const SqlNode *modifier = call->arguments->pdata[i];
        is_count_of_seconds |= modifier->kind == NODE_STRING &&
                               token_text_is(text_of(modifier->name), "UNIXEPOCH AUTO");
    }
    SqlNode *temporal = position < call->arguments->len ? call->arguments->pdata[position] : NULL;
    if (temporal && !is_count_of_seconds &&
        (!kind_is_temporal(temporal->type.kind) || temporal->type.is_unformatted))
        coerce_to_temporal(call->tree, temporal, KIND_ANY,
                           call->node->is_null_tested && temporal->type.kind == KIND_TEXT
                               ? USE_UNCHECKED
                               : USE_DATE_FUNCTION);
}

static void take_numbers(const SqlCall *call)
{
    FOR_EACH_NODE (argument, call->arguments)
        coerce_to_number(call->tree, argument);
    take_valid_values(call);
}

/* In JSON a long number must not become a string. */
static void take_json_values(const SqlCall *call)
{
    FOR_EACH_NODE (value, call->arguments) {
        if (value->type.kind == KIND_EXACT && value->type.may_be_long &&
            !value->type.invalid_sources)
            sql_node_wrap(call->tree, value, "json", NULL);
    }
}

typedef struct {
    const char *names;
    guint min_arguments;
    guint max_arguments;
    SqlKind kind; /* of its result, unless `rewrite` says otherwise */
    void (*rewrite)(const SqlCall *call);
} SqlFunction;

enum {
    MANY = 127
};

/* Any other function takes its arguments as they are, and may give anything. */
static const SqlFunction FUNCTIONS[] = {
    {"SUM TOTAL AVG", 1, 1, KIND_EXACT, rewrite_aggregate},
    {"MIN MAX", 1, MANY, KIND_ANY, rewrite_extreme},
    {"ABS", 1, 1, KIND_EXACT, rewrite_abs},
    {"ROUND", 1, 2, KIND_EXACT, rewrite_round},
    {"FLOOR CEIL CEILING TRUNC", 1, 1, KIND_EXACT, rewrite_round},
    {"MOD", 2, 2, KIND_EXACT, rewrite_mod},
    {"SIGN", 1, 1, KIND_EXACT, take_numbers},
    {"ACOS ACOSH ASIN ASINH ATAN ATAN2 ATANH COS COSH DEGREES EXP LN LOG LOG10 LOG2 PI POW POWER "
     "RADIANS SIN SINH SQRT TAN TANH",
     0, 2, KIND_FLOAT, take_numbers},
    {"COALESCE IFNULL", 2, MANY, KIND_ANY, rewrite_coalesce},
    {"IIF", 3, 3, KIND_ANY, rewrite_iif},
    {"NULLIF", 2, 2, KIND_ANY, rewrite_nullif},
    {"LAG LEAD FIRST_VALUE LAST_VALUE NTH_VALUE LIKELY UNLIKELY LIKELIHOOD", 1, 3, KIND_ANY,
     rewrite_pass_through},
    {"DATE CURRENT_DATE", 0, MANY, KIND_DATE, take_temporal},
    {"DATETIME CURRENT_TIMESTAMP", 0, MANY, KIND_DATETIME, take_temporal},
    {"TIME CURRENT_TIME", 0, MANY, KIND_TIME, take_temporal},
    {"JULIANDAY", 0, MANY, KIND_FLOAT, take_temporal},
    {"UNIXEPOCH", 0, MANY, KIND_EXACT, take_temporal},
    {"STRFTIME", 1, MANY, KIND_TEXT, take_temporal},
    {"DECIMAL_COMPARE", 0, MANY, KIND_EXACT, take_valid_values},
    {"DECIMAL_ADD DECIMAL_MULTIPLY", 0, MANY, KIND_TEXT, take_valid_values},
    {"LOWER UPPER TRIM LTRIM RTRIM", 1, 2, KIND_TEXT, rewrite_trim_or_case},
    {"REPLACE SUBSTR SUBSTRING", 2, 3, KIND_TEXT, rewrite_text_edit},
    {"GROUP_CONCAT SOUNDEX HEX", 1, 2, KIND_TEXT, take_texts},
    {"LENGTH INSTR UNICODE EDIT_DISTANCE LIKE GLOB REGEXP", 1, 3, KIND_EXACT, take_texts},
    {"PRINTF FORMAT CHAR QUOTE TYPEOF", 0, MANY, KIND_TEXT, NULL},
    {"COUNT ROW_NUMBER RANK DENSE_RANK NTILE RANDOM JSON_ARRAY_LENGTH JSON_VALID", 0, 2, KIND_EXACT,
     NULL},
    {"PERCENT_RANK CUME_DIST", 0, 0, KIND_FLOAT, NULL},
    {"JSON_ARRAY JSON_OBJECT JSON_GROUP_ARRAY JSON_GROUP_OBJECT JSON_SET JSON_INSERT JSON_REPLACE",
     0, MANY, KIND_TEXT, take_json_values},
};

void rewrite_call(SqlTree *tree, SqlNode *call)
{
    const GPtrArray *arguments = sql_node_operands(tree, call->first->next);
    const char *name = sql_tree_keep(tree, g_ascii_strdown(call->first->name, -1));
    call->type.kind = KIND_ANY;
    for (const SqlFunction *function = FUNCTIONS; function < FUNCTIONS + G_N_ELEMENTS(FUNCTIONS);
         function++) {
        /* A call with the wrong number of arguments is left for SQLite to report. */
        if (!token_text_is(text_of(name), function->names) ||
            arguments->len < function->min_arguments || arguments->len > function->max_arguments)
            continue;
        call->type.kind = function->kind;
        if (function->rewrite)
            function->rewrite(&(SqlCall){tree, call, name, arguments,
                                         arguments->len ? arguments->pdata[0] : NULL});
    }
    call->type.has_affinity = false;
}
