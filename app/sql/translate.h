/* Translates users' SQL into SQL that SQLite evaluates exactly: numbers as exact.h has them, dates
 * and times as moments, and invalid values as their text. docs/sql.md states the rules. */
#pragma once

#include "catalog.h"

/* What is known of one column of a statement's result. */
typedef struct {
    ValueType type;   /* TYPE_EMPTY if only its values can tell, as for computed text */
    bool is_untyped;  /* its numbers were read from text, and so may be of a wider type */
    bool is_quotient; /* its numbers may have been rounded to QUOTIENT_DIGITS */
    bool may_be_invalid;
    const SqlColumn *origin; /* the snapshot's column that it gives unchanged, or NULL */
} ResultType;

static inline bool result_is_exact(ResultType result)
{
    return result.type == TYPE_INTEGER || result.type == TYPE_DECIMAL;
}

/* A statement that is no SELECT comes back as it is. `results` gets a ResultType for each column of
 * a SELECT. The catalog's columns are marked with how they are used. */
char *sql_translate(const char *sql, const SqlCatalog *catalog, GArray *results, GError **error);

/* The names of the tables that a statement reads, without those that it defines by WITH. It needs
 * no catalog, so the tables need not exist yet. */
GStrv sql_list_tables(const char *sql, GError **error);
