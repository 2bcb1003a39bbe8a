/* Runs a query on one workbench, and stores its rows as a snapshot in another. */
#pragma once

#include "ingest.h"

/* A column keeps the type that the SQL gives it. Text that the SQL computes stays text, unless it
 * is a date, a time or a UUID. The snapshot's digest covers its rows and the snapshots that were
 * read. `merge_key` names the columns that the snapshot will be merged by, or is NULL. */
Snapshot *query_load_run(const Session *session, const char *text, const char *const *merge_key,
                         const Session *target, IngestRequest request, GError **error);
