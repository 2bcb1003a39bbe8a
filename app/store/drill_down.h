/* Finds the rows of a snapshot that are behind a statistic or a finding. */
#pragma once

#include "base/optional.h"
#include "cursor.h"
#include "discoveries.h"
#include "loaded_table.h"

/* A row must meet every condition that is set. They are named after the options of assay rows. */
typedef struct {
    const char *column;

    /* These conditions need the column. */
    bool nulls;
    bool misfits;
    bool outliers;
    const char *value;
    OptionalCount length;
    const char *pattern;

    bool duplicates;
    const char *constraints[DISCOVERY_KIND_COUNT]; /* as text; the row violates them */
    const char *where;
    const char *rule;
    /* Is needed with `rule`. It runs the built-in rules again, and stores their failing rows. */
    bool (*find_rows_of_built_in_rules)(const Session *session, const Snapshot *snapshot,
                                        GError **error);
} RowFilter;

/* Gives the rows in their own order, except that rows which repeat each other are listed together.
 * The columns that it loads stay in the table, for later calls. */
Cursor *drill_down(LoadedTable *table, const RowFilter *filter, GError **error);
