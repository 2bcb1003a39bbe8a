/* When a value of one column equals a value of another. Foreign keys, rules, row diffs and merges
 * all follow this one rule.
 *
 * - Columns of one type family are compared by meaning. 1.0 equals 1, and a date equals its
 *   midnight. An invalid value is compared by its raw text, as is a number in another unit.
 * - Text beside a typed column is read as that type. So "1.50" equals 1.5, even though a few words
 *   have turned its column into text. Reading never guesses or drops anything: "007" does not
 *   equal 7, and "03/04/2027" stays text unless the typed column has a day order.
 * - Text that a user has pinned or a server has declared is not read as anything else. Nor is a
 *   column of codes, where "1.10" and "1.1" are different parts. Such a pair of columns is compared
 *   by raw text, and so are columns of two other families.
 * - Case and trailing spaces are ignored if either column ignores them.
 *
 * The rule is applied by giving each cell a *form*. Two cells are equal if their forms have the
 * same bytes, so forms can be hashed, sorted and counted. */
#pragma once

#include "encoded_column.h"

typedef struct {
    ParseSpec specs[2]; /* how the raw text of each side is read */
    Comparison comparison;
    bool reads_text; /* one side is text, and is read as the type of the other */
} Equality;

Equality equality_between(const ColumnType *first, const ColumnType *second);

/* Whether cells with the same raw text can be taken as equal without reading them. They cannot if
 * the sides differ in their decimal mark or their day order. */
bool equality_holds_for_same_text(const Equality *equality);

/* Returns the form of a cell of side 0 or 1, which may lie in `scratch`. The bytes of a null are
 * NULL, both in `raw` and in the form. */
Text equality_form(const Equality *equality, int side, Text raw, GString *scratch);

/* Yields the forms of a loaded column's codes. */
typedef struct {
    const EncodedColumn *column;
    Equality equality;
    int side;
    GString *scratch; /* borrowed */
} ColumnForms;

/* A Normalizer for the column's dictionary, whose context is a ColumnForms. */
bool column_forms_append(GString *out, Text raw, guint32 code, void *context);
