/* What the rows of a new load are to those that a dataset has, by their key. */
#pragma once

#include "diff/rows/row_diff.h"
#include "diff/rows/row_store.h"
#include "store/loaded_table.h"

typedef struct {
    LoadedTable *tables[SIDE_COUNT]; /* the old one is NULL for a first load */
    const RowSet *rows[SIDE_COUNT];  /* that take part; NULL for all */
    const ColumnList *key;           /* among the new columns, like the next */
    const ColumnList *tracked; /* in which a change makes a new version; NULL without history */
    const char *old_rows_are;  /* opens the message about an old key that repeats */
} ArrivalRequest;

typedef struct {
    /* Of new rows. Those in neither equal an old one. */
    RowSet *inserted;
    RowSet *updated;
    RowSet *versions; /* those of the updated that follow their old row, and do not replace it */
    /* Of old rows, which the updated ones pair with. */
    RowSet *replaced;
    RowSet *closed;

    GArray *carried; /* of int: the old columns that the new load lacks */
    RowStore carried_cells;
    Buffer carried_places; /* of gsize, by new row */
} Arrivals;

/* Fails if a new key is null, if any key repeats, or if an old and a new key match only as numbers
 * while their type is not pinned. */
Arrivals *arrivals_new(const ArrivalRequest *request, GError **error);
void arrivals_free(Arrivals *arrivals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arrivals, arrivals_free)

/* What the old row of an updated one has in the carried columns. */
static inline Cell *arrivals_carried(const Arrivals *arrivals, gsize row, Cell *cells)
{
    return row_store_get(&arrivals->carried_cells,
                         ((const gsize *)arrivals->carried_places.data)[row], cells,
                         arrivals->carried->len);
}
