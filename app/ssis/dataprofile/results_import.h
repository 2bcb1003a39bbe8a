/* Importing a file of SSIS results, as profiles without rows. */
#pragma once

#include "importers/catalog.h"
#include "store/load/ingest.h"

/* Whether a file, or a member of a zip, is XML: so no table, but perhaps such results. */
bool old_results_are_likely(const char *path, const char *member);

/* Makes a Snapshot of each table, or of the one that `table` names, all in one transaction. Of the
 * request, only the names count. A table that was imported from the same content before gives the
 * Snapshot that it has. */
GPtrArray *old_results_import(const Session *session, const IngestRequest *request,
                              const Item *item, const char *table, GError **error);
