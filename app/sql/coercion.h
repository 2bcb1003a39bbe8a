/* Converts operands so that SQLite's own operators give the right answer, or says why they cannot.
 * Each function takes nodes that have been translated and unwrapped, and updates their types. */
#pragma once

#include "runtime.h"
#include "tree.h"

/* Rewrites the node as the number that the text spells. Returns false if it spells none. */
bool coerce_to_number_literal(SqlTree *tree, SqlNode *node, const char *text);

/* For the functions of runtime.h, which leave out an invalid value by themselves. */
void coerce_to_number(SqlTree *tree, SqlNode *node);

/* As CAST does, which takes text that is no number for 0. */
void coerce_by_cast(SqlTree *tree, SqlNode *node);

/* Has it written as that kind is. It leaves the node's type alone. */
void coerce_to_temporal(SqlTree *tree, SqlNode *node, SqlKind kind, ValueUse use);

/* For SQLite's functions, to which an invalid value must be null. */
void coerce_to_valid(SqlTree *tree, SqlNode *node);

void coerce_to_truth(SqlTree *tree, SqlNode *node);

/* So that a number is written as assay writes it, and never with an exponent. */
void coerce_to_text(SqlTree *tree, SqlNode *node);

/* The same, for text of the type `whole` that is made from it. Its invalid values stay invalid
 * there. */
void coerce_to_part_of_text(SqlTree *tree, SqlNode *node, SqlType *whole);

/* For LIKE and its kin. */
void coerce_to_pattern(SqlTree *tree, const GPtrArray *operands);

/* For ORDER BY. If there may be invalid values, `first_key` gets the SQL of a term that puts them
 * last, and otherwise NULL. Returns whether the node's own order would not do. */
bool coerce_to_sort_key(SqlTree *tree, SqlNode *node, const char **first_key);

/* For the ORDER BY of a window like RANGE 5 PRECEDING, whose bounds SQLite works out in doubles. */
void coerce_to_distance(SqlTree *tree, SqlNode *node);

/* The first operand is held against each of the others. They may be row values. */
void coerce_to_compare(SqlTree *tree, const GPtrArray *operands, ValueUse use);

/* For a result after INTERSECT or EXCEPT, so that '7' matches 7. The results before it stay as they
 * are. */
void coerce_to_filter(SqlTree *tree, SqlNode *node, SqlKind filtered);

/* For values that may each become the result, as in CASE or UNION. Returns the result's type. */
SqlType coerce_to_common_type(SqlTree *tree, const GPtrArray *values);
