/* Judges SQL text that a workbench holds, since the file may have come from anyone. */
#pragma once

#include "base/text.h"

/* The next statement as it is written, without its semicolon. It is empty at the end. */
char *stored_sql_take_statement(const char **script);

/* But for blanks and comments. */
bool stored_sql_is_same(const char *a, const char *b);

/* Where a CREATE TABLE goes on to its constraints, or else closes. */
const char *stored_sql_end_of_columns(const char *create);

/* Whether a CREATE TABLE or CREATE INDEX has just a list of columns, and so calls no function. */
bool stored_sql_is_plain(const char *create);

/* Whether a SELECT does no more than a typed view: one pass over a table of rows, with casts and
 * lookups. */
bool stored_sql_is_typed_select(const char *select);

/* The same for a whole CREATE VIEW. */
bool stored_sql_is_typed_view(const char *create);
