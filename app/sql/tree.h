/* The syntax tree of one statement. Each node knows the span of SQL that it was parsed from, and
 * its children lie in that span, in order. So the statement is written out again by copying the
 * SQL, except for the nodes that were rewritten. Syntax that the translator can ignore has no
 * node. */
#pragma once

#include "expression_type.h"

/* The comment on a kind lists its children. The constants come first. */
typedef enum {
    NODE_NULL,
    NODE_NUMBER, /* `name` is its digits */
    NODE_STRING, /* `name` is its text */
    NODE_BLOB,
    NODE_PARAMETER,   /* `name` is like ?1, even for a bare ? */
    NODE_COLUMN,      /* has a `name`, and may have a `qualifier` */
    NODE_PARENTHESES, /* an expression, or for a row value several */
    NODE_SUBQUERY,    /* a SELECT, or after IN a TABLE */
    NODE_EXISTS,      /* a SELECT */
    NODE_SIGN,        /* an operand; `name` is + or - */
    NODE_ARITHMETIC,  /* two operands; `name` is the operator */
    NODE_BITWISE,     /* one or two operands */
    NODE_CONCATENATION,
    NODE_JSON_PATH,
    NODE_LOGIC,    /* the operands of AND, OR or NOT */
    NODE_EQUALITY, /* a value, and what it is compared with by =, <>, IS or IN (...) */
    NODE_ORDERING, /* a value, and what it is compared with by <, <=, >, >= or BETWEEN */
    NODE_MATCH,    /* the operands of LIKE, GLOB, REGEXP or MATCH */
    NODE_NULL_TEST,
    NODE_COLLATE,
    NODE_CAST, /* an operand, and any NUMBERs after the type; `name` is the type */
    NODE_CASE, /* any operand, WHENs, and any ELSE */
    NODE_CALL, /* a NAME, the arguments, and any CONDITION and WINDOW */

    /* The other kinds are not expressions. */
    NODE_WHEN,   /* a condition or a value, and a result */
    NODE_ELSE,   /* a result */
    NODE_WINDOW, /* expressions to partition by, and ORDER_TERMs; `qualifier` names any base */
    NODE_NAME,
    NODE_SELECT,     /* CTEs, one CORE or ROW or more, ORDER_TERMs and LIMITs */
    NODE_CTE,        /* any NAMEs of its columns, and a SELECT */
    NODE_CORE,       /* RESULTs and STARs, any FROM, CONDITIONs, GROUP_TERMs and WINDOWs */
    NODE_ROW,        /* the expressions of one row of VALUES */
    NODE_RESULT,     /* an expression, and any NAME */
    NODE_STAR,       /* may have a `qualifier` */
    NODE_CONDITION,  /* an expression: of WHERE, HAVING, ON or FILTER */
    NODE_GROUP_TERM, /* an expression */
    NODE_ORDER_TERM, /* an expression */
    NODE_LIMIT,      /* an expression */
    NODE_FROM,       /* JOINs */
    NODE_JOIN,       /* any NATURAL, a SOURCE, any INDEX_HINT, and any CONDITION or USING */
    NODE_NATURAL,
    NODE_SOURCE, /* a TABLE, a SUBQUERY or a FROM, and any NAME */
    NODE_TABLE,  /* a function's arguments; has a `name`, and may have a `qualifier` */
    NODE_INDEX_HINT,
    NODE_USING, /* NAMEs */
} SqlNodeKind;

typedef struct SqlNode SqlNode;
struct SqlNode {
    SqlNodeKind kind;
    Text source;
    const char *name;
    const char *qualifier;
    SqlNode *first, *last, *next;
    guint child_count;
    guint height;
    bool is_identity;      /* of an EQUALITY: it is IS or IS NOT */
    bool is_membership;    /* of a SUBQUERY: it follows IN, and so may have many rows */
    bool keeps_right_rows; /* of a JOIN: it is RIGHT or FULL */
    bool is_filter;        /* of a CORE or a ROW: it follows INTERSECT or EXCEPT */
    bool is_by_distance;   /* of a WINDOW: it serves a frame like RANGE 5 PRECEDING */

    /* The translator sets these. */
    const char *rewritten; /* the SQL to stand in its place, or NULL */
    const char *suffix;    /* SQL to follow it, or NULL */
    SqlType type;
    struct SqlField *field; /* of a COLUMN that has not been converted: what it names */
    bool is_null_tested;    /* it is only tested for null */
    bool is_begun;          /* of a SELECT: its translation has begun */
    bool is_finished;       /* of a SELECT: the types of its columns are final */
    bool is_recursive;      /* of a SELECT: it reads its own result */
    const char *steps;      /* of arithmetic: its program for assay_calculate */
    GPtrArray *arguments;   /* of arithmetic: the SQL of that program's operands */
    GPtrArray *columns;     /* of what has several values, like a SELECT: an SqlNode for each */
};

static inline bool sql_node_is_constant(const SqlNode *node)
{
    return node->kind < NODE_COLUMN;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these macros declare their first argument. */
#define FOR_EACH_CHILD(child, node) for (SqlNode *child = (node)->first; child; child = child->next)

/* Loops over a GPtrArray of SqlNode. */
#define FOR_EACH_NODE(node, nodes)                                                                 \
    for (SqlNode **at_ = (SqlNode **)(nodes)->pdata, *node;                                        \
         at_ - (SqlNode **)(nodes)->pdata < (nodes)->len && (node = *at_); at_++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Owns the nodes, and everything else that is allocated through it. It keeps its first error. */
typedef struct {
    SqlNode *root;
    GPtrArray *blocks;
    GPtrArray *arrays;
    gsize text_size;
    GError *error;

    /* The translator uses these. */
    const SqlCatalog *catalog;
    bool is_too_wide;  /* a snapshot's subquery has got more columns than SQLite allows */
    bool limits_width; /* set for the second translation that this needs */
} SqlTree;

SqlTree *sql_tree_new(void);
void sql_tree_free(SqlTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlTree, sql_tree_free)

/* Makes the tree the owner of a block from g_malloc, and returns the block. */
void *sql_tree_keep(SqlTree *tree, void *block);
#define SQL_TREE_NEW(tree, Type) ((Type *)sql_tree_keep(tree, g_new0(Type, 1)))
GPtrArray *sql_tree_new_array(SqlTree *tree);

/* Formats text that the tree owns. It takes sqlite3_mprintf's formats: %w in a quoted name, and %Q
 * for a string. */
const char *sql_tree_format(SqlTree *tree, const char *format, ...);

const char *sql_tree_join(SqlTree *tree, const GPtrArray *texts, const char *separator);

G_GNUC_PRINTF(2, 3) void sql_tree_fail(SqlTree *tree, const char *format, ...);

SqlNode *sql_node_new(SqlTree *tree, SqlNodeKind kind, Text source);

/* Returns a node outside the tree, which stands for SQL that the translator has written. */
SqlNode *sql_node_of_text(SqlTree *tree, const char *sql, SqlType type);

/* The first child of a kind, or NULL. */
SqlNode *sql_node_find(const SqlNode *node, SqlNodeKind kind);

/* Returns the node without any parentheses around a single value. */
SqlNode *sql_node_unwrap(SqlNode *node);

/* Returns this node and its later siblings, each unwrapped, up to the first that is not an
 * expression. */
GPtrArray *sql_node_operands(SqlTree *tree, SqlNode *first);

/* Returns the node's SQL with all rewriting so far. */
const char *sql_node_text(SqlTree *tree, const SqlNode *node);

/* Rewrites the node as a call with itself as the first argument. `more` is the SQL of further
 * arguments, or NULL. */
void sql_node_wrap(SqlTree *tree, SqlNode *node, const char *function, const char *more);
