/* Decides a column's type, decimal mark and day order from all of its spellings. */
#pragma once

#include "parsed_column.h"

/* A decimal mark and a day order; either may be VALUE_FORMAT_NONE. */
typedef struct {
    ValueFormat mark;
    ValueFormat order;
} ValueFormats;

typedef struct {
    ValueType pinned_type; /* TYPE_EMPTY leaves it to the values */
    ValueFormats pinned;
    ValueFormats siblings;       /* what the table's other columns agree on */
    ValueFormat previous;        /* of this column in the dataset's previous load */
    const char *previous_source; /* of that load, if a notice is to name it; or NULL */
    bool has_comma_elsewhere; /* a file of the same name from another place has a decimal comma */
    bool was_boolean;         /* in the previous load, so that one letter alone is too */
    ParseSpec settled;        /* if it is, it overrules all else; it needs no tally */
    Comparison comparison;
    bool is_declared_text; /* so the type that its values would have had is of interest */
    bool has_placeholders;
    bool doubts_point; /* in this source, 1.234 may well be a thousand and more */
} Evidence;

typedef struct {
    ParsedColumn *reading; /* NULL for text, and for a column of nulls */
    ValueFormat convention;
    bool was_open; /* the column's own values did not settle the convention */
    char *notice;
} Verdict;

Verdict infer(const Dictionary *dictionary, guint64 row_count, const Evidence *evidence);
void verdict_clear(Verdict *verdict);

/* For a column whose values needed no convention: what to hand on to its next load. */
ValueFormat inherit_value_format(ValueType type, ValueFormat previous);
