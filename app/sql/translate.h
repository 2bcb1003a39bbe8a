/* Translates users' SQL into SQL that SQLite evaluates exactly. Numbers are represented as exact.h
 * describes, dates and times are compared by their value, and invalid values keep their text.
 * docs/sql.md states the rules. */
#pragma once

#include "sql_catalog.h"

/* What is known of one column of a statement's result. */
typedef struct {
    ValueType type;   /* TYPE_EMPTY if it is unknown, as for computed text */
    bool is_untyped;  /* its numbers were read from text, and so may be of a wider type */
    bool is_quotient; /* its numbers may have been rounded to QUOTIENT_DIGITS */
    bool may_be_invalid;
    const SqlColumn *origin; /* the snapshot's column that it gives unchanged, or NULL */
} ResultType;

static inline bool result_is_exact(ResultType result)
{
    return result.type == TYPE_INTEGER || result.type == TYPE_DECIMAL;
}

/* Returns the translation. A statement that is not a SELECT is returned unchanged. `results` gets a
 * ResultType for each column of a SELECT. The catalog's columns are marked with how they are
 * used. */
char *sql_translate(const char *sql, const SqlCatalog *catalog, GArray *results, GError **error);

/* Returns the names of the tables that a statement reads, except those that it defines by WITH. It
 * needs no catalog, so the tables need not exist yet. */
GStrv sql_list_tables(const char *sql, GError **error);
