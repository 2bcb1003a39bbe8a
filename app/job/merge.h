/* Inserts and updates a dataset's rows by a key, from newly loaded rows. */
#pragma once

#include "audit.h"
#include "store/loaded_table.h"
#include "union_source.h"

typedef struct Merge Merge;

/* `old` is NULL for a first load. Only `rows` of the new table take part. The arguments must
 * outlive the merge. Sets `inserted` and `updated` in the counts. */
Merge *merge_new(const Step *step, guint64 audit_id, LoadedTable *old, LoadedTable *new,
                 const RowSet *rows, LoadCounts *counts, GError **error);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

/* Fills in the two inputs of a union with these columns: the old rows that stay, and the new rows
 * that are needed. */
void merge_lay_out(Merge *merge, const char *const *columns, UnionInput *old, UnionInput *new);
