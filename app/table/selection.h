/* The rows behind a figure. The columns that these are given must be loaded. */
#pragma once

#include "discover/outline.h"
#include "groups.h"
#include "store/loaded_table.h"

/* Groups by some of a frame's columns. */
Groups *loaded_table_groups(const LoadedTable *table, const ColumnList *columns);

/* The rows with no null in these columns. */
RowSet *select_filled(const LoadedTable *table, const ColumnList *columns);

/* Those of them that have no match in the parent. `coverage` may be NULL. */
RowSet *select_orphans(const LoadedTable *table, const ColumnList *columns,
                       const LoadedTable *parent, const ColumnList *parent_columns,
                       double *coverage);

/* All rows of each combination that repeats. */
RowSet *select_repeated(const Groups *groups);

/* The rows whose dependent is not the commonest of their group. */
RowSet *select_dissenters(const LoadedTable *table, const ColumnList *determinant, guint dependent);

/* A value as the profile lists it, or else as it is spelled. */
RowSet *select_value(const LoadedTable *table, guint column, Text value);

RowSet *select_length(const LoadedTable *table, guint column, guint64 length);

/* The spellings that match a PCRE2 expression. */
RowSet *select_matching(const LoadedTable *table, guint column, Text regex, GError **error);

RowSet *select_outliers(const LoadedTable *table, guint column);
