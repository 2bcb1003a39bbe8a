/* Updating a dataset's rows by a key from those of a new load. */
#pragma once

#include "plan.h"
#include "store/loaded_table.h"
#include "union_source.h"

typedef struct Merge Merge;

/* `old` is NULL for a first load. Only `rows` of the new frame take part. All must outlive it. */
Merge *merge_new(const Step *step, guint64 audit_id, LoadedTable *old, LoadedTable *new,
                 const RowSet *rows, GError **error);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

/* The names of the columns that the merge itself keeps, as the step asks for them. */
GStrv merge_own_columns(const Step *step);

/* The old rows that stay, and the new ones that are needed, for a splice with these columns. */
void merge_lay_out(Merge *merge, const char *const *columns, Strand *old, Strand *new);

guint64 merge_inserted(const Merge *merge);
guint64 merge_updated(const Merge *merge);
