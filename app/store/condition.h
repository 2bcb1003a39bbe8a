/* Evaluates SQL conditions on the typed rows of a snapshot. */
#pragma once

#include "loaded_table.h"
#include "query.h"

typedef struct {
    char *text;
    ColumnList *columns;   /* those that it reads */
    QueryCatalog *catalog; /* of its translation */
    /* conditions_evaluate fills these. The rows for which the condition is null are in neither set.
     * If there is an error, the sets are incomplete. */
    RowSet *true_rows;
    RowSet *false_rows;
    GError *error;
} Condition;

/* Fails if the text is not a valid condition on the table. */
Condition *condition_new(LoadedTable *table, const char *text, GError **error);
void condition_free(Condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)

/* Loads the table's wanted columns, and meanwhile evaluates the conditions. Fails only if the
 * loading does. An error in a condition is left in that condition. */
bool conditions_evaluate(LoadedTable *table, Condition *const *conditions, guint count,
                         GError **error);
