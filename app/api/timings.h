/* Makes one snapshot of the events in a log of SSIS, with the runs that they pair into. */
#pragma once

#include "importers/mssql/address.h"
#include "store/load/ingest.h"

Snapshot *timings_from_file(const Session *session, const IngestRequest *request, const Item *item,
                            GError **error);

/* Reads the query, which may be NULL; or else the address's table; or else the log that its
 * database has. */
Snapshot *timings_from_server(const Session *session, const IngestRequest *request,
                              const Address *address, const char *query, GError **error);
