/* Imports a file of results of SSIS's Data Profiling Task, as profiles without rows. */
#pragma once

#include "importers/input_table.h"
#include "store/load/ingest.h"

/* Whether a file, or a member of a zip, is XML. It is then not a table, but it may hold such
 * results. */
bool results_import_recognizes(const char *path, const char *member);

/* Makes a snapshot of each table, or of the one that `table` names, in one transaction. Only `as`
 * and `label` of the request are used. If a table was imported from the same content before, its
 * existing snapshot is returned. */
GPtrArray *results_import(const Session *session, const IngestRequest *request,
                          const InputTable *file, const char *table, GError **error);
