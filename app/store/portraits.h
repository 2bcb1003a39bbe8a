#pragma once

#include "diff/drift/portrait.h"
#include "snapshot.h"

typedef struct {
    GHashTable *names; /* from name_index_new */
    bool keeps_named;  /* and no others; or else the other way round */
    bool is_brief;     /* without relations and findings */
    guint64 other_id;  /* the snapshot that it is to be compared with, unless it is brief */
} PortraitCut;

/* Of a profiled snapshot. What is about a column that is cut is left out with it. */
Portrait *portrait_load(Sql *sql, const Snapshot *snapshot, PortraitCut cut);
