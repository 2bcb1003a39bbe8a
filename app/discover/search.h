/* Finds the keys and functional dependencies of a table of codes.
 *
 * A key's strength is its distinct combinations over the rows. A dependency's is the rows that hold
 * their group's commonest dependent, over the rows. */
#pragma once

#include "base/progress.h"
#include "constraint.h"
#include "table/partition.h"

typedef struct {
    guint max_columns; /* of a key or a determinant; G_MAXUINT for all */
    double strength;   /* above 0, up to 1 */
    bool finds_keys;
    bool finds_dependencies;
    guint threads;
    Budget *budget;           /* must outlive the results */
    const Progress *progress; /* or NULL */
    /* Called at most once, from any thread but never during a report of progress, when the search
     * looks like taking more than half a minute. May be NULL. */
    void (*on_long_search)(void *context);
    void *context;
} SearchSettings;

/* Finds the minimal exact constraints and the minimal ones that reach the strength, each verified
 * on all rows. A determinant may be empty; a key may not. A table without rows has none. A
 * dependency on one of the keys found has no violations listed.
 *
 * Fails on an interrupt, or when results and candidates need more than half of the budget. */
Constraints *search_run(const CodedTable *table, const SearchSettings *settings, GError **error);

/* Measures one dependency, or with NO_DEPENDENT one key, however weak it is. No column may be
 * listed twice. Free the result with g_free. */
Constraint *search_test(const CodedTable *table, const guint *columns, guint count, int dependent,
                        Budget *budget);
