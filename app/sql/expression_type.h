/* What is known about an expression's values before the statement runs. */
#pragma once

#include "sql_catalog.h"

typedef enum {
    KIND_NULL,  /* always null, and so compatible with any other kind */
    KIND_EXACT, /* integers, decimals and booleans, as exact.h represents them */
    KIND_FLOAT,
    KIND_DATE,     /* 2027-01-31 */
    KIND_DATETIME, /* 2027-01-31 09:30:00.25 */
    KIND_ZONED,    /* 2027-01-31 09:30:00.25+00:00 */
    KIND_TIME,     /* 09:30:00.25 */
    KIND_TEXT,
    KIND_ANY, /* known only at run time, like a parameter's */
} SqlKind;

typedef struct {
    SqlKind kind;
    bool may_be_long;     /* a number may be held as text, which SQLite cannot order */
    bool may_be_fraction; /* it is a decimal, even where all its values are whole */
    bool is_untyped;      /* it was read from text, so only its values tell whether it is whole */
    bool is_quotient;     /* it may have been rounded to QUOTIENT_DIGITS */
    bool is_boolean;      /* it is 0 or 1, or text that was made of those */
    bool is_unformatted;  /* a date or time may not be in the format of its kind */
    bool may_be_number;   /* it may have numbers too, like coalesce(total, 'none') */
    bool is_stored_text;  /* it is not from a snapshot, so it may stand for any type */
    bool has_set_case;    /* it comes from upper or lower */
    bool has_affinity;    /* SQLite converts what it is compared with, which prevents an index */
    const SqlColumn *column; /* of a snapshot, if the values come from there unchanged */
    GSList *invalid_sources; /* of SqlColumn: those whose invalid values may be among its own */
} SqlType;

static inline bool kind_is_number(SqlKind kind)
{
    return kind == KIND_EXACT || kind == KIND_FLOAT;
}

static inline bool kind_may_be_text(SqlKind kind)
{
    return kind == KIND_TEXT || kind == KIND_ANY;
}

static inline bool kind_is_temporal(SqlKind kind)
{
    return kind >= KIND_DATE && kind <= KIND_TIME;
}
