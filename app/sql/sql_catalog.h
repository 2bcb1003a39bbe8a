/* What the translator must be told about the tables that a statement names, and the facts about
 * SQLite's tables that it shares with the store. */
#pragma once

#include "base/error.h"
#include "values/type.h"

typedef struct SqlTable SqlTable;

typedef struct {
    const SqlTable *table;
    const char *name;
    ValueType type; /* TYPE_EMPTY means all null in a snapshot, and unknown in any other table */
    bool is_hidden; /* it has a name, but * leaves it out */

    /* Only a snapshot's column has these. */
    const char *sql; /* gives its values, represented as expression_type.h says */
    bool is_zoned;
    bool ignores_case;
    bool may_be_long;
    bool may_be_invalid;

    /* The translator sets these. */
    bool is_read;
    bool leaves_out_invalid; /* arithmetic or ordering uses it, and ignores its invalid values */
} SqlColumn;

struct SqlTable {
    const char *from; /* for a snapshot, the FROM item that its columns' SQL reads; else NULL */
    SqlColumn *columns;
    guint column_count;
    SqlColumn row_number; /* of a snapshot; its `sql` is NULL if columns hide the rowid */
};

/* The internal name of a snapshot's row number. Users write `row`, but a column may have that name.
 * No column's name begins with a space. */
#define SQL_ROW_NUMBER_NAME " row"

/* SQLite's names for a table's rowid, ended by NULL. A column of such a name hides that one. */
extern const char *const SQL_ROW_ID_NAMES[];

/* Ends a subquery or a view to keep SQLite from merging it into a join. The join would find no
 * index on a computed column, and take quadratic time. */
#define SQL_JOIN_BARRIER " LIMIT -1 OFFSET 0"

/* Returns the type that matches the affinity which SQLite gives to a type name. NUMERIC affinity,
 * which any unknown name has, gives TYPE_EMPTY. */
ValueType sql_affinity_of(const char *type_name);

typedef struct {
    /* The table must last as long as the translation. `schema` may be NULL. */
    SqlTable *(*find_table)(void *context, const char *schema, const char *name, GError **error);
    /* Whether the text is one of the invalid values that a snapshot's column holds. */
    bool (*is_invalid_value)(void *context, const SqlColumn *column, const char *text);
    /* Whether a snapshot's text column has mostly numbers or dates, and is text only because of its
     * other values. */
    bool (*is_text_by_accident)(void *context, const SqlColumn *column);
    void *context;
} SqlCatalog;
