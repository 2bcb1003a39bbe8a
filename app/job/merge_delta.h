/* Pairs new rows with a dataset's old rows by a key, and tells which are inserted and updated. */
#pragma once

#include "diff/rows/row_diff.h"
#include "diff/rows/row_store.h"
#include "store/loaded_table.h"

typedef struct {
    LoadedTable *tables[SIDE_COUNT]; /* the old one is NULL for a first load */
    const RowSet *rows[SIDE_COUNT];  /* that take part; NULL for all */
    const ColumnList *key;           /* among the new columns */
    const ColumnList *tracked; /* new columns whose changes make history; NULL without history */
    const char *old_rows_are;  /* opens the message about an old key that repeats */
} MergeDeltaRequest;

typedef struct {
    /* Sets of new rows. A row that is neither inserted nor updated equals its old row. */
    RowSet *inserted;
    RowSet *updated;
    RowSet *versions; /* the updated rows that are added as a new version of their old row */
    /* Sets of old rows. Each updated row either replaces its old row, or closes it. */
    RowSet *replaced;
    RowSet *closed;

    GArray *carried; /* of int: the old columns that the new rows lack */
    RowStore carried_cells;
    Buffer carried_places; /* of gsize, by new row */
} MergeDelta;

/* Fails if a new key is null, if any key repeats, or if an old and a new key match only as numbers
 * while their type is not pinned. */
MergeDelta *merge_delta_new(const MergeDeltaRequest *request, GError **error);
void merge_delta_free(MergeDelta *delta);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MergeDelta, merge_delta_free)

/* Returns what the old row of an updated row has in the carried columns. */
static inline Cell *merge_delta_carried(const MergeDelta *delta, gsize row, Cell *cells)
{
    return row_store_get(&delta->carried_cells, ((const gsize *)delta->carried_places.data)[row],
                         cells, delta->carried->len);
}
