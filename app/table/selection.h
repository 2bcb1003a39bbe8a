/* Selects the rows behind a statistic or a violation. The columns that are named must be loaded. */
#pragma once

#include "groups.h"

/* Returns the rows that have no null in the columns. */
RowSet *select_filled(const LoadedTable *table, const ColumnList *columns);

/* Returns the rows that have no null in the columns, and no match in the parent. Unless `coverage`
 * is NULL, it gets the fraction of the parent's distinct values that are matched. */
RowSet *select_orphans(const LoadedTable *table, const ColumnList *columns,
                       const LoadedTable *parent, const ColumnList *parent_columns,
                       double *coverage);

/* Returns all rows of the groups that have more than one. */
RowSet *select_repeated(const Groups *groups);

/* Returns the rows whose dependent is not the commonest one for their determinant. */
RowSet *select_violations(const LoadedTable *table, const ColumnList *determinant, guint dependent);

/* Returns the rows with a value as the profile lists it. If there are none, it returns those with
 * that raw text. */
RowSet *select_value(const LoadedTable *table, guint column, Text value);

/* Returns the rows whose raw text has `length` characters. */
RowSet *select_length(const LoadedTable *table, guint column, guint64 length);

/* Returns the rows whose whole raw text matches a PCRE2 expression. */
RowSet *select_matching(const LoadedTable *table, guint column, Text regex, GError **error);

/* The column must hold numbers, dates or times. */
RowSet *select_outliers(const LoadedTable *table, guint column);
