/* Resolves the names in a SELECT. Every column is written out with a table alias that occurs only
 * once in the statement, so SQLite cannot resolve a name differently. */
#pragma once

#include "tree.h"

/* One item of a FROM clause. */
typedef struct {
    const char *name;       /* by which the user's SQL qualifies its columns; may be NULL */
    const char *outer_name; /* the alias of any parentheses around it */
    const char *alias;      /* in the translation */
    guint rank;             /* rises from left to right, and from outer to inner queries */
    SqlNode *node;          /* the whole item, including its alias */
    const SqlNode *body;    /* its TABLE or SUBQUERY */
    SqlTable *table;        /* NULL for a subquery or a CTE */
    GPtrArray *fields;
    GPtrArray *conversions; /* of SQL: the results that sql_field_convert adds */
    guint width;            /* the columns that claim_column has been asked for */
    bool may_be_joined;
} SqlSource;

/* One column of a source. */
typedef struct SqlField {
    SqlSource *source;
    const char *name;
    SqlType type;
    SqlColumn *column;   /* NULL in a subquery or a CTE */
    bool is_joined_away; /* USING has joined it to an earlier one, which stands for both */
    bool is_looked_up;   /* its snapshot's subquery has no space for it */
    SqlNode *joined;     /* what its bare name means after a RIGHT or FULL JOIN with USING */
} SqlField;

typedef struct SqlScope SqlScope;
struct SqlScope {
    const SqlScope *outer;
    GPtrArray *sources;
    GPtrArray *results; /* of RESULT nodes, once their aliases can be used; until then NULL */
};

/* `aliases` is the set of those that the statement has so far. */
SqlSource *sql_source_new(SqlTree *tree, GHashTable *aliases, SqlNode *node, const char *name);
SqlField *sql_source_add_field(SqlTree *tree, SqlSource *source, const char *name, SqlType type);
void sql_source_add_table(SqlTree *tree, SqlSource *source, SqlTable *table);

/* Returns the source's SQL as a FROM item. Call it when all of its uses are known. A snapshot
 * becomes a subquery with only the columns that are read. */
const char *sql_source_write(SqlTree *tree, const SqlSource *source);

/* Rewrites a COLUMN as what it names, and gives it that type. */
void scope_resolve(SqlTree *tree, const SqlScope *scope, SqlNode *column);

/* Returns the first field of that name that * would give, among the sources from `first` up to
 * `end`. Returns NULL if there is none. */
SqlField *scope_find_field(const SqlScope *scope, guint first, guint end, const char *name);

static inline bool sql_field_is_in_star(const SqlField *field)
{
    return !field->is_joined_away && !(field->column && field->column->is_hidden);
}

/* Returns a COLUMN node that reads the field. With `is_bare`, the node means what the name would
 * mean without a table before it. */
SqlNode *sql_field_read(SqlTree *tree, SqlField *field, bool is_bare);

/* Converts a column of a snapshot or a subquery inside its FROM item, where a join can index the
 * result. Returns false, and does nothing, for any other node. The arguments are those of
 * sql_node_wrap. */
bool sql_field_convert(SqlTree *tree, SqlNode *node, const char *function, const char *more);

/* Returns a name for the next column of a subquery, as SQLite would choose it. `taken` is the set
 * of names so far. */
const char *scope_unique_column_name(SqlTree *tree, GHashTable *taken, const char *name);
