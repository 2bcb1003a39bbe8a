/* Loads a server's tables, each in a transaction of its own. A table that fails stops no other. */
#pragma once

#include "operation.h"
#include "store/load/ingest.h"

typedef struct {
    const AssaySourceOptions *options;
    const char *const *asked_tables; /* the only tables and views to take; or NULL */
    IngestRequest ingest;

    void *context;
    /* A snapshot is not new if it is kept from the unfinished run that is resumed. */
    void (*on_snapshot)(void *context, const Snapshot *snapshot, bool is_new);
    void (*on_failure)(void *context, const GError *error);
} ServerImportRequest;

/* Fails if it cannot begin, or is interrupted. If it was interrupted after storing some tables, it
 * reports that itself and leaves `error` unset. Sets `is_batch` unless the address and the options
 * name one table or a query. */
bool server_import_run(const AssaySession *session, const char *argument,
                       const ServerImportRequest *request, bool *is_batch, GError **error);

/* Lists the tables that would be loaded from these addresses, and opens no workbench. If a database
 * cannot be listed, it reports that and clears `is_complete`. */
Rows *server_import_list(const AssaySession *session, const char *const *addresses,
                         const AssaySourceOptions *options, const char *const *asked_tables,
                         bool *is_complete, GError **error);
