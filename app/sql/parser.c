/* Recursive descent, with precedence climbing for the operators. It accepts all that SQLite does,
 * and a little more, which SQLite then refuses. After the first error it sees only the end of the
 * text, so every loop ends and no caller needs to check. */
#include "parser.h"

#include "tokenizer.h"

enum {
    MAX_HEIGHT = 1100, /* of a tree; SQLite's limit on an expression is 1,000 */
    MAX_NESTING = 200, /* SQLite's parser gives up at 100 */
};

#define RESERVED_WORDS                                                                             \
    "ADD ALL ALTER AND AS AUTOINCREMENT BETWEEN CASE CHECK COLLATE COMMIT CONSTRAINT CREATE "      \
    "DEFAULT DEFERRABLE DELETE DISTINCT DROP ELSE ESCAPE EXCEPT EXISTS FOREIGN FROM GROUP HAVING " \
    "IN INDEX INSERT INTERSECT INTO IS ISNULL JOIN LIMIT NOT NOTHING NOTNULL NULL ON OR ORDER "    \
    "PRIMARY REFERENCES RETURNING SELECT SET TABLE THEN TO TRANSACTION UNION UNIQUE UPDATE USING " \
    "VALUES WHEN WHERE"
#define JOIN_WORDS "CROSS FULL INNER LEFT NATURAL OUTER RIGHT"
#define SELECT_OPENINGS "SELECT VALUES WITH"
#define OTHER_OPENINGS                                                                               \
    "ALTER ANALYZE ATTACH BEGIN COMMIT CREATE DELETE DETACH DROP END INSERT PRAGMA REINDEX RELEASE " \
    "REPLACE ROLLBACK SAVEPOINT UPDATE VACUUM"

typedef enum {
    BINDS_NOT_AT_ALL,
    BINDS_LIKE_OR,
    BINDS_LIKE_AND,
    BINDS_LIKE_NOT,
    BINDS_LIKE_EQUALS,
    BINDS_LIKE_LESS,
    BINDS_LIKE_SHIFT,
    BINDS_LIKE_PLUS,
    BINDS_LIKE_TIMES,
    BINDS_LIKE_CONCATENATION,
    BINDS_LIKE_COLLATE,
    BINDS_LIKE_SIGN,
} Precedence;

typedef struct {
    const char *tokens;
    Precedence precedence;
    SqlNodeKind kind;
} Operator;

/* The operators that follow an operand. Here NOT begins NOT IN, NOT LIKE, NOT BETWEEN or NOT
 * NULL. */
static const Operator OPERATORS[] = {
    {"OR", BINDS_LIKE_OR, NODE_LOGIC},
    {"AND", BINDS_LIKE_AND, NODE_LOGIC},
    {"= == <> != IS IN NOT", BINDS_LIKE_EQUALS, NODE_EQUALITY},
    {"BETWEEN", BINDS_LIKE_EQUALS, NODE_ORDERING},
    {"LIKE GLOB REGEXP MATCH", BINDS_LIKE_EQUALS, NODE_MATCH},
    {"ISNULL NOTNULL", BINDS_LIKE_EQUALS, NODE_NULL_TEST},
    {"< <= > >=", BINDS_LIKE_LESS, NODE_ORDERING},
    {"& | << >>", BINDS_LIKE_SHIFT, NODE_BITWISE},
    {"+ -", BINDS_LIKE_PLUS, NODE_ARITHMETIC},
    {"* / %", BINDS_LIKE_TIMES, NODE_ARITHMETIC},
    {"||", BINDS_LIKE_CONCATENATION, NODE_CONCATENATION},
    {"-> ->>", BINDS_LIKE_CONCATENATION, NODE_JSON_PATH},
    {"COLLATE", BINDS_LIKE_COLLATE, NODE_COLLATE},
    {NULL, BINDS_NOT_AT_ALL, NODE_NULL},
};

typedef struct {
    SqlTree *tree;
    Token token;       /* the next token */
    const char *taken; /* the end of the previous token */
    guint nesting;
    guint64 parameter_count; /* as SQLite counts them: the highest number so far */
    GHashTable *named_parameters;
    GPtrArray *windows; /* of the SELECTs that are being parsed */
} Parser;

static SqlNode *parse_operators(Parser *parser, Precedence weakest);
static SqlNode *parse_select(Parser *parser);
static SqlNode *parse_from(Parser *parser);

/* Tokens */

static void advance(Parser *parser)
{
    parser->taken = text_end(parser->token.text);
    parser->token =
        parser->tree->error ? (Token){TOKEN_END, {parser->taken, 0}} : token_after(parser->token);
}

/* Fails in SQLite's own words, which users may know and search for. */
static void refuse_token(Parser *parser)
{
    Token token = parser->token;
    int length = (int)token.text.length;
    if (token.kind == TOKEN_END)
        sql_tree_fail(parser->tree, "incomplete input.");
    else if (token.kind == TOKEN_ILLEGAL)
        sql_tree_fail(parser->tree, "unrecognized token: \"%.*s\".", length, token.text.bytes);
    else
        sql_tree_fail(parser->tree, "near \"%.*s\": syntax error.%s", length, token.text.bytes,
                      *token.text.bytes == '@'
                          ? "\n  Put a snapshot's name in double quotes, like \"orders@3\"."
                          : "");
    advance(parser);
}

/* Fails with advice if an expression begins with a word of SQL Server's, as in TOP 10 or len(x).
 * None of these is valid before a parenthesis or a number, so no correct SQL is refused. */
static void refuse_sql_server_word(Parser *parser)
{
    static const struct {
        const char *word;
        const char *replacement;
    } words[] = {
        {"TOP", "LIMIT at the end, like SELECT * FROM orders LIMIT 10"},
        {"ISNULL", "coalesce(x, y)"},
        {"LEN", "length(x)"},
        {"GETDATE", "datetime('now'), which is in UTC"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        if (!token_is(parser->token, words[i].word))
            continue;
        Token next = token_after(parser->token);
        if (next.kind == TOKEN_NUMBER || token_is(next, "("))
            sql_tree_fail(parser->tree, "assay uses SQLite's SQL, which has no %s.\n  Write %s.",
                          words[i].word, words[i].replacement);
    }
}

static bool accept(Parser *parser, const char *choices)
{
    bool is_there = token_is(parser->token, choices);
    if (is_there)
        advance(parser);
    return is_there;
}

static void expect(Parser *parser, const char *choices)
{
    if (!accept(parser, choices))
        refuse_token(parser);
}

static bool is_name(Token token)
{
    return token.kind == TOKEN_QUOTED_NAME || token.kind == TOKEN_STRING ||
           (token.kind == TOKEN_WORD && !token_is(token, RESERVED_WORDS));
}

static const char *take_text(Parser *parser)
{
    const char *text = sql_tree_keep(parser->tree, token_unquote(parser->token));
    advance(parser);
    return text;
}

static const char *take_name(Parser *parser)
{
    if (!is_name(parser->token))
        refuse_token(parser);
    return take_text(parser);
}

/* Nodes */

static SqlNode *begin(Parser *parser, SqlNodeKind kind)
{
    return sql_node_new(parser->tree, kind, (Text){parser->token.text.bytes, 0});
}

static SqlNode *end(const Parser *parser, SqlNode *node)
{
    node->source = text_between(node->source.bytes, MAX(parser->taken, node->source.bytes));
    return node;
}

static void add(Parser *parser, SqlNode *node, SqlNode *child)
{
    *(node->last ? &node->last->next : &node->first) = child;
    node->last = child;
    node->child_count++;
    node->height = MAX(node->height, child->height + 1);
    if (node->height > MAX_HEIGHT)
        sql_tree_fail(parser->tree, "an expression has too many parts: the limit is 1,000.");
}

static bool enter(Parser *parser)
{
    if (++parser->nesting > MAX_NESTING)
        sql_tree_fail(parser->tree, "the SQL is nested too deeply.");
    if (parser->tree->error)
        advance(parser);
    return !parser->tree->error;
}

static SqlNode *leave(Parser *parser, SqlNode *node)
{
    parser->nesting--;
    return node;
}

static SqlNode *parse_name(Parser *parser)
{
    SqlNode *node = begin(parser, NODE_NAME);
    node->name = take_name(parser);
    return end(parser, node);
}

static SqlNode *parse_expression(Parser *parser)
{
    return parse_operators(parser, BINDS_LIKE_OR);
}

/* Parses an expression, and returns it inside a node of this kind. */
static SqlNode *parse_clause(Parser *parser, SqlNodeKind kind)
{
    SqlNode *node = begin(parser, kind);
    add(parser, node, parse_expression(parser));
    return end(parser, node);
}

static void add_list(Parser *parser, SqlNode *node, SqlNode *(*parse_item)(Parser *))
{
    do
        add(parser, node, parse_item(parser));
    while (accept(parser, ","));
}

/* Parses from after an opening parenthesis up to and including the closing one. */
static void add_arguments(Parser *parser, SqlNode *node)
{
    if (!token_is(parser->token, ")"))
        add_list(parser, node, parse_expression);
    expect(parser, ")");
}

/* Windows */

static SqlNode *parse_order_term(Parser *parser)
{
    SqlNode *term = parse_clause(parser, NODE_ORDER_TERM);
    accept(parser, "ASC DESC");
    if (accept(parser, "NULLS"))
        expect(parser, "FIRST LAST");
    return term;
}

static void add_order_terms(Parser *parser, SqlNode *node)
{
    if (!accept(parser, "ORDER"))
        return;
    expect(parser, "BY");
    add_list(parser, node, parse_order_term);
}

/* Returns whether the bound is an offset. SQLite wants a plain constant there, so it gets no node.
 */
static bool skip_frame_bound(Parser *parser)
{
    if (accept(parser, "CURRENT")) {
        expect(parser, "ROW");
        return false;
    }
    bool is_offset = !accept(parser, "UNBOUNDED");
    if (is_offset)
        parse_expression(parser);
    expect(parser, "PRECEDING FOLLOWING");
    return is_offset;
}

static SqlNode *parse_window(Parser *parser)
{
    SqlNode *window = begin(parser, NODE_WINDOW);
    expect(parser, "(");
    if (is_name(parser->token) && !token_is(parser->token, "PARTITION RANGE ROWS GROUPS"))
        window->qualifier = take_name(parser);
    g_ptr_array_add(parser->windows, window);
    if (accept(parser, "PARTITION")) {
        expect(parser, "BY");
        add_list(parser, window, parse_expression);
    }
    add_order_terms(parser, window);
    bool is_range = token_is(parser->token, "RANGE");
    if (accept(parser, "RANGE ROWS GROUPS")) {
        bool has_two_bounds = accept(parser, "BETWEEN");
        bool has_offset = skip_frame_bound(parser);
        if (has_two_bounds) {
            expect(parser, "AND");
            has_offset |= skip_frame_bound(parser);
        }
        window->is_by_distance = is_range && has_offset;
        if (accept(parser, "EXCLUDE"))
            while (accept(parser, "NO OTHERS CURRENT ROW GROUP TIES"))
                continue;
    }
    expect(parser, ")");
    return end(parser, window);
}

/* WINDOW, FILTER and OVER are names, except where these shapes follow them. */
static bool is_at_window_clause(const Parser *parser)
{
    return token_is(parser->token, "WINDOW") && is_name(token_after(parser->token)) &&
           token_is(token_after(token_after(parser->token)), "AS");
}

static void add_filter_and_window(Parser *parser, SqlNode *call)
{
    if (token_is(token_after(parser->token), "(") && accept(parser, "FILTER")) {
        expect(parser, "(");
        expect(parser, "WHERE");
        add(parser, call, parse_clause(parser, NODE_CONDITION));
        expect(parser, ")");
    }
    Token next = token_after(parser->token);
    if (!(token_is(next, "(") || is_name(next)) || !accept(parser, "OVER"))
        return;
    if (token_is(next, "("))
        add(parser, call, parse_window(parser));
    else
        advance(parser);
}

/* Operands */

static SqlNode *parse_parameter(Parser *parser)
{
    SqlNode *node = begin(parser, NODE_PARAMETER);
    node->name = take_text(parser);
    if (g_str_equal(node->name, "?"))
        node->name = sql_tree_format(parser->tree, "?%llu", ++parser->parameter_count);
    else if (*node->name == '?')
        parser->parameter_count =
            MAX(parser->parameter_count, g_ascii_strtoull(node->name + 1, NULL, 10));
    else
        parser->parameter_count += g_hash_table_add(parser->named_parameters, (char *)node->name);
    return end(parser, node);
}

static SqlNode *parse_call(Parser *parser)
{
    SqlNode *call = begin(parser, NODE_CALL);
    add(parser, call, parse_name(parser));
    if (!accept(parser, "("))
        return end(parser, call);
    accept(parser, "DISTINCT ALL");
    if (accept(parser, "*"))
        expect(parser, ")");
    else
        add_arguments(parser, call);
    add_filter_and_window(parser, call);
    return end(parser, call);
}

/* Parses up to three names with dots between them. A column's schema is dropped. */
static SqlNode *parse_qualified(Parser *parser, SqlNodeKind kind)
{
    SqlNode *node = begin(parser, kind);
    node->name = take_name(parser);
    for (int dots = 0; dots < (kind == NODE_COLUMN ? 2 : 1) && accept(parser, "."); dots++) {
        node->qualifier = node->name;
        node->name = take_name(parser);
    }
    if (kind == NODE_TABLE && accept(parser, "("))
        add_arguments(parser, node);
    return end(parser, node);
}

static SqlNode *parse_cast(Parser *parser)
{
    SqlNode *cast = begin(parser, NODE_CAST);
    expect(parser, "CAST");
    expect(parser, "(");
    add(parser, cast, parse_expression(parser));
    expect(parser, "AS");
    for (cast->name = ""; is_name(parser->token);)
        cast->name = sql_tree_format(parser->tree, "%s%s%s", cast->name, *cast->name ? " " : "",
                                     take_name(parser));
    if (accept(parser, "("))
        add_arguments(parser, cast);
    expect(parser, ")");
    return end(parser, cast);
}

static SqlNode *parse_case(Parser *parser)
{
    SqlNode *node = begin(parser, NODE_CASE);
    expect(parser, "CASE");
    if (!token_is(parser->token, "WHEN"))
        add(parser, node, parse_expression(parser));
    do {
        expect(parser, "WHEN");
        SqlNode *when = parse_clause(parser, NODE_WHEN);
        expect(parser, "THEN");
        add(parser, when, parse_expression(parser));
        add(parser, node, end(parser, when));
    } while (token_is(parser->token, "WHEN"));
    if (accept(parser, "ELSE"))
        add(parser, node, parse_clause(parser, NODE_ELSE));
    expect(parser, "END");
    return end(parser, node);
}

static bool is_at_subquery(const Parser *parser)
{
    return token_is(parser->token, "(") && token_is(token_after(parser->token), SELECT_OPENINGS);
}

static SqlNode *parse_subquery(Parser *parser, SqlNodeKind kind)
{
    SqlNode *node = begin(parser, kind);
    accept(parser, "EXISTS");
    expect(parser, "(");
    add(parser, node, parse_select(parser));
    expect(parser, ")");
    return end(parser, node);
}

static SqlNode *parse_parentheses(Parser *parser, SqlNodeKind kind)
{
    SqlNode *node = begin(parser, kind);
    expect(parser, "(");
    add_list(parser, node, parse_expression);
    expect(parser, ")");
    return end(parser, node);
}

/* Parses a literal, or an operator that stands before its operand. */
static SqlNode *parse_prefixed(Parser *parser, SqlNodeKind kind, Precedence of_operand)
{
    SqlNode *node = begin(parser, kind);
    node->name = take_text(parser);
    if (of_operand)
        add(parser, node, parse_operators(parser, of_operand));
    return end(parser, node);
}

static SqlNode *parse_operand(Parser *parser)
{
    Token token = parser->token;
    if (token.kind == TOKEN_NUMBER || token.kind == TOKEN_BLOB)
        return parse_prefixed(parser, token.kind == TOKEN_BLOB ? NODE_BLOB : NODE_NUMBER, 0);
    if (token.kind == TOKEN_STRING && !token_is(token_after(token), "."))
        return parse_prefixed(parser, NODE_STRING, 0);
    if (token.kind == TOKEN_PARAMETER)
        return parse_parameter(parser);
    if (token_is(token, "NULL"))
        return parse_prefixed(parser, NODE_NULL, 0);
    if (token_is(token, "NOT"))
        return parse_prefixed(parser, NODE_LOGIC, BINDS_LIKE_NOT);
    if (token_is(token, "+ - ~"))
        return parse_prefixed(parser, token_is(token, "~") ? NODE_BITWISE : NODE_SIGN,
                              BINDS_LIKE_SIGN);
    if (token_is(token, "EXISTS") || is_at_subquery(parser))
        return parse_subquery(parser, token_is(token, "(") ? NODE_SUBQUERY : NODE_EXISTS);
    if (token_is(token, "("))
        return parse_parentheses(parser, NODE_PARENTHESES);
    if (token_is(token, "CASE"))
        return parse_case(parser);
    if (token_is(token_after(token), "("))
        return token_is(token, "CAST") ? parse_cast(parser) : parse_call(parser);
    return token_is(token, "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP")
               ? parse_call(parser)
               : parse_qualified(parser, NODE_COLUMN);
}

/* Operators */

static const Operator *find_operator(Token token)
{
    const Operator *found = OPERATORS;
    while (found->tokens && !token_is(token, found->tokens))
        found++;
    return found;
}

static void add_members(Parser *parser, SqlNode *node)
{
    if (!is_at_subquery(parser) && accept(parser, "(")) {
        add_arguments(parser, node);
        return;
    }
    SqlNode *subquery = NULL;
    if (is_at_subquery(parser)) {
        subquery = parse_subquery(parser, NODE_SUBQUERY);
    } else {
        subquery = begin(parser, NODE_SUBQUERY);
        add(parser, subquery, parse_qualified(parser, NODE_TABLE));
    }
    subquery->is_membership = true;
    add(parser, node, end(parser, subquery));
}

/* Parses an operator and what follows it. The node already has its first operand. */
static void add_other_operands(Parser *parser, SqlNode *node, Precedence precedence)
{
    if (accept(parser, "NOT") && !token_is(parser->token, "NULL IN BETWEEN LIKE GLOB REGEXP MATCH"))
        refuse_token(parser);
    Token word = parser->token;
    node->kind = token_is(word, "NULL") ? NODE_NULL_TEST : find_operator(word)->kind;
    node->name = take_text(parser);
    if (token_is(word, "IS")) {
        node->is_identity = true;
        accept(parser, "NOT");
        if (accept(parser, "DISTINCT"))
            expect(parser, "FROM");
    } else if (token_is(word, "BETWEEN")) {
        add(parser, node, parse_operators(parser, BINDS_LIKE_NOT));
        expect(parser, "AND");
    }
    if (token_is(word, "IN"))
        add_members(parser, node);
    else if (node->kind == NODE_COLLATE)
        take_name(parser);
    else if (node->kind != NODE_NULL_TEST)
        add(parser, node, parse_operators(parser, precedence + 1));
    if (node->kind == NODE_MATCH && accept(parser, "ESCAPE"))
        add(parser, node, parse_operators(parser, precedence + 1));
}

static SqlNode *parse_operators(Parser *parser, Precedence weakest)
{
    refuse_sql_server_word(parser);
    SqlNode *left = enter(parser) ? parse_operand(parser) : begin(parser, NODE_NULL);
    for (Precedence precedence;
         (precedence = find_operator(parser->token)->precedence) >= weakest;) {
        SqlNode *node = sql_node_new(parser->tree, NODE_NULL, left->source);
        add(parser, node, left);
        add_other_operands(parser, node, precedence);
        left = end(parser, node);
    }
    return leave(parser, left);
}

/* Statements */

static void add_alias(Parser *parser, SqlNode *node)
{
    if (accept(parser, "AS") ||
        (is_name(parser->token) && !token_is(parser->token, JOIN_WORDS " INDEXED") &&
         !is_at_window_clause(parser)))
        add(parser, node, parse_name(parser));
}

static SqlNode *parse_source(Parser *parser)
{
    SqlNode *source = begin(parser, NODE_SOURCE);
    if (is_at_subquery(parser)) {
        add(parser, source, parse_subquery(parser, NODE_SUBQUERY));
    } else if (accept(parser, "(")) {
        add(parser, source, parse_from(parser));
        expect(parser, ")");
    } else {
        add(parser, source, parse_qualified(parser, NODE_TABLE));
    }
    add_alias(parser, source);
    return end(parser, source);
}

static void add_index_hint(Parser *parser, SqlNode *join)
{
    SqlNode *hint = begin(parser, NODE_INDEX_HINT);
    if (accept(parser, "INDEXED")) {
        expect(parser, "BY");
        take_name(parser);
    } else if (accept(parser, "NOT")) {
        expect(parser, "INDEXED");
    } else {
        return;
    }
    add(parser, join, end(parser, hint));
}

static void add_join_constraint(Parser *parser, SqlNode *join)
{
    SqlNode *using = begin(parser, NODE_USING);
    if (accept(parser, "ON")) {
        add(parser, join, parse_clause(parser, NODE_CONDITION));
    } else if (accept(parser, "USING")) {
        expect(parser, "(");
        add_list(parser, using, parse_name);
        expect(parser, ")");
        add(parser, join, end(parser, using));
    }
}

static void add_join_operator(Parser *parser, SqlNode *join)
{
    if (accept(parser, ","))
        return;
    while (token_is(parser->token, JOIN_WORDS)) {
        join->keeps_right_rows |= token_is(parser->token, "RIGHT FULL");
        if (token_is(parser->token, "NATURAL"))
            add(parser, join, parse_prefixed(parser, NODE_NATURAL, 0));
        else
            advance(parser);
    }
    expect(parser, "JOIN");
}

static SqlNode *parse_from(Parser *parser)
{
    SqlNode *from = begin(parser, NODE_FROM);
    for (bool has_more = enter(parser); has_more;
         has_more = token_is(parser->token, ", JOIN " JOIN_WORDS)) {
        SqlNode *join = begin(parser, NODE_JOIN);
        if (from->first)
            add_join_operator(parser, join);
        add(parser, join, parse_source(parser));
        add_index_hint(parser, join);
        add_join_constraint(parser, join);
        add(parser, from, end(parser, join));
    }
    return leave(parser, end(parser, from));
}

static SqlNode *parse_result(Parser *parser)
{
    SqlNode *result = begin(parser, NODE_STAR);
    Token next = token_after(parser->token);
    if (token_is(next, ".") && token_is(token_after(next), "*")) {
        result->qualifier = take_name(parser);
        advance(parser);
    }
    if (!accept(parser, "*")) {
        result->kind = NODE_RESULT;
        add(parser, result, parse_expression(parser));
        add_alias(parser, result);
    }
    return end(parser, result);
}

static SqlNode *parse_group_term(Parser *parser)
{
    return parse_clause(parser, NODE_GROUP_TERM);
}

static SqlNode *parse_named_window(Parser *parser)
{
    const char *name = take_name(parser);
    expect(parser, "AS");
    SqlNode *window = parse_window(parser);
    window->name = name;
    return window;
}

static SqlNode *find_base_window(const GPtrArray *windows, guint first, const SqlNode *window)
{
    for (guint i = first; window->qualifier && i < windows->len; i++) {
        SqlNode *base = windows->pdata[i];
        if (base->name && g_ascii_strcasecmp(base->name, window->qualifier) == 0)
            return base;
    }
    return NULL;
}

/* A frame may stand in one window, and its ORDER BY in a named window that it is based on. */
static void finish_windows(GPtrArray *windows, guint first)
{
    for (guint i = first; i < windows->len; i++) {
        SqlNode *window = windows->pdata[i];
        bool is_by_distance = window->is_by_distance;
        while (is_by_distance && (window = find_base_window(windows, first, window)) &&
               !window->is_by_distance)
            window->is_by_distance = true;
    }
    g_ptr_array_set_size(windows, (int)first);
}

static SqlNode *parse_core(Parser *parser)
{
    SqlNode *core = begin(parser, NODE_CORE);
    expect(parser, "SELECT");
    accept(parser, "DISTINCT ALL");
    add_list(parser, core, parse_result);
    if (accept(parser, "FROM"))
        add(parser, core, parse_from(parser));
    if (accept(parser, "WHERE"))
        add(parser, core, parse_clause(parser, NODE_CONDITION));
    if (accept(parser, "GROUP")) {
        expect(parser, "BY");
        add_list(parser, core, parse_group_term);
    }
    if (accept(parser, "HAVING"))
        add(parser, core, parse_clause(parser, NODE_CONDITION));
    if (accept(parser, "WINDOW"))
        add_list(parser, core, parse_named_window);
    return end(parser, core);
}

static SqlNode *parse_row(Parser *parser)
{
    return parse_parentheses(parser, NODE_ROW);
}

static SqlNode *parse_cte(Parser *parser)
{
    SqlNode *cte = begin(parser, NODE_CTE);
    cte->name = take_name(parser);
    if (accept(parser, "(")) {
        add_list(parser, cte, parse_name);
        expect(parser, ")");
    }
    expect(parser, "AS");
    if (accept(parser, "NOT"))
        expect(parser, "MATERIALIZED");
    else
        accept(parser, "MATERIALIZED");
    expect(parser, "(");
    add(parser, cte, parse_select(parser));
    expect(parser, ")");
    return end(parser, cte);
}

static bool accept_compound_operator(Parser *parser)
{
    if (!accept(parser, "UNION"))
        return accept(parser, "INTERSECT EXCEPT");
    accept(parser, "ALL");
    return true;
}

/* Returns NULL for a statement that changes data after its WITH. */
static SqlNode *parse_select(Parser *parser)
{
    SqlNode *select = begin(parser, NODE_SELECT);
    if (enter(parser) && accept(parser, "WITH")) {
        accept(parser, "RECURSIVE");
        add_list(parser, select, parse_cte);
        if (parser->nesting == 1 && token_is(parser->token, "INSERT REPLACE UPDATE DELETE"))
            return NULL;
    }
    guint first_window = parser->windows->len;
    bool is_filter = false;
    do {
        const SqlNode *before = select->last;
        if (accept(parser, "VALUES"))
            add_list(parser, select, parse_row);
        else
            add(parser, select, parse_core(parser));
        for (SqlNode *member = is_filter ? before->next : NULL; member; member = member->next)
            member->is_filter = true;
        is_filter = token_is(parser->token, "INTERSECT EXCEPT");
    } while (accept_compound_operator(parser));
    add_order_terms(parser, select);
    finish_windows(parser->windows, first_window);
    if (accept(parser, "LIMIT")) {
        add(parser, select, parse_clause(parser, NODE_LIMIT));
        if (accept(parser, "OFFSET ,"))
            add(parser, select, parse_clause(parser, NODE_LIMIT));
    }
    return leave(parser, end(parser, select));
}

static void parse_statement(Parser *parser)
{
    while (accept(parser, ";"))
        continue;
    if (accept(parser, "EXPLAIN") && accept(parser, "QUERY"))
        expect(parser, "PLAN");
    if (parser->token.kind == TOKEN_END || token_is(parser->token, OTHER_OPENINGS) ||
        !(parser->tree->root = parse_select(parser)))
        return;
    if (parser->token.kind != TOKEN_END)
        expect(parser, ";");
    while (accept(parser, ";"))
        continue;
    if (parser->token.kind != TOKEN_END)
        sql_tree_fail(parser->tree, "SQL runs one statement at a time.");
}

SqlTree *sql_parse(const char *sql, GError **error)
{
    if (!g_utf8_validate(sql, -1, NULL)) {
        error_set(error, "the SQL is not in UTF-8.");
        return NULL;
    }
    g_autoptr(SqlTree) tree = sql_tree_new();
    g_autoptr(GHashTable) named_parameters = g_hash_table_new(g_str_hash, g_str_equal);
    parse_statement(&(Parser){tree, token_at(sql), sql, .named_parameters = named_parameters,
                              .windows = sql_tree_new_array(tree)});
    if (!tree->error)
        return g_steal_pointer(&tree);
    g_propagate_error(error, g_steal_pointer(&tree->error));
    return NULL;
}
