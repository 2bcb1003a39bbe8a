/* Drilling down from a figure to its rows. */
#pragma once

#include "cursor.h"
#include "discoveries.h"
#include "loaded_table.h"

/* A row must meet all that is asked. With nothing asked, all rows do. */
typedef struct {
    const char *column; /* may be NULL, like all the texts below */
    /* These need the column, */
    bool nulls;
    bool misfits;
    bool outliers;
    const char *value;
    const char *length;
    const char *pattern;
    /* and these do not. */
    bool duplicates;
    const char *hypotheses[DISCOVERY_KIND_COUNT];
    const char *rule;
    const char *where;
} Drill;

/* Rows that repeat each other stand together; all others are in their own order. */
Cursor *drill_down(const Session *session, const Snapshot *snapshot, const Drill *drill,
                   GError **error);

/* The same, for many questions about one snapshot: columns that it loads stay in the frame. */
Cursor *drill_down_table(LoadedTable *table, const Drill *drill, GError **error);
