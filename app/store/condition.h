/* SQL conditions on a frame's typed rows. */
#pragma once

#include "base/row_set.h"
#include "loaded_table.h"
#include "query.h"

typedef struct {
    char *text;
    GArray *columns;       /* of guint: those that it reads */
    QueryCatalog *catalog; /* of its translation */
    /* After conditions_evaluate, it has either both of these or the error. The rows for which it is
     * null are in neither. */
    RowSet *true_rows;
    RowSet *false_rows;
    GError *error;
} Condition;

/* Fails if it is no condition on these rows. */
Condition *condition_new(LoadedTable *table, const char *text, GError **error);
void condition_free(Condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)

/* Loads the frame's wanted columns, and meanwhile evaluates these in one scan. Fails only if the
 * loading does. */
bool conditions_evaluate(LoadedTable *table, Condition *const *conditions, guint count,
                         GError **error);
