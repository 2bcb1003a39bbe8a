/* The rows of a query on one workbench, as a load of another. */
#pragma once

#include "ingest.h"

/* A column keeps the type that the SQL gives it. Text that the SQL computes stays text, unless it
 * is a date, a time or a UUID. The load's digest is of its rows and of the loads that were read.
 * `merge_key` names the columns that the load will be merged by, or is NULL. */
Snapshot *query_load(const Session *session, const char *text, const char *const *merge_key,
                     const Session *target, IngestRequest request, GError **error);
