/* Converts operands so that SQLite's own operators give the right answer, or fails with the reason
 * why they cannot. Each function takes nodes that have been translated and unwrapped, and updates
 * their types. */
#pragma once

#include "runtime.h"
#include "tree.h"

/* Rewrites the node as the number in the text. Returns false if the text is not a number. */
bool coerce_to_number_literal(SqlTree *tree, SqlNode *node, const char *text);

/* Converts an argument for the functions of runtime.h, which leave out invalid values
 * themselves. */
void coerce_to_number(SqlTree *tree, SqlNode *node);

/* Converts to a number as CAST does, for which text that is not a number is 0. */
void coerce_by_cast(SqlTree *tree, SqlNode *node);

/* Converts to the format of this kind of date or time. It does not change the node's type. */
void coerce_to_temporal(SqlTree *tree, SqlNode *node, SqlKind kind, ValueUse use);

/* Makes invalid values null, for SQLite's own functions. */
void coerce_to_valid(SqlTree *tree, SqlNode *node);

/* Converts a condition. */
void coerce_to_truth(SqlTree *tree, SqlNode *node);

/* Makes a number be written as assay writes it, and never with an exponent. */
void coerce_to_text(SqlTree *tree, SqlNode *node);

/* Applies coerce_to_text to a part of a text whose type is `whole`. The part's invalid values stay
 * invalid in the whole. */
void coerce_to_part_of_text(SqlTree *tree, SqlNode *node, SqlType *whole);

/* Converts the operands of LIKE, GLOB, REGEXP or MATCH. */
void coerce_to_pattern(SqlTree *tree, const GPtrArray *operands);

/* Converts a term of ORDER BY. If it may have invalid values, `first_key` gets the SQL of an extra
 * term that sorts them last. Otherwise it gets NULL. Returns whether the term was changed or needs
 * that extra term. */
bool coerce_to_sort_key(SqlTree *tree, SqlNode *node, const char **first_key);

/* Converts the ORDER BY term of a window like RANGE 5 PRECEDING, whose bounds SQLite computes in
 * doubles. */
void coerce_to_distance(SqlTree *tree, SqlNode *node);

/* Converts operands so that the first can be compared with each of the others. They may be row
 * values. */
void coerce_to_compare(SqlTree *tree, const GPtrArray *operands, ValueUse use);

/* Converts a result after INTERSECT or EXCEPT to the kind of the result before, so that '7' matches
 * 7. */
void coerce_to_filter(SqlTree *tree, SqlNode *node, SqlKind filtered);

/* Converts values that may each become the result, as in CASE or UNION. Returns the result's
 * type. */
SqlType coerce_to_common_type(SqlTree *tree, const GPtrArray *values);
