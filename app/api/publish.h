/* Writes to a SQL Server database. Either of these is one transaction there. */
#pragma once

#include "importers/mssql/address.h"
#include "store/session.h"

/* SQL for what tells a row s of assay_snapshots from all other loads, on any machine. */
#define LOAD_ID "assay_fingerprint(s.dataset, s.version, s.loaded_at, s.source)"

/* The profiles, discoveries and findings of some loads, in place of what was published of them
 * before. With no reference, of every dataset's latest. Gives the count of loads. */
bool publish_results(const Session *session, const Address *address, const char *const *references,
                     bool is_redacted, bool shows_personal, guint64 *count, GError **error);

typedef struct {
    const char *reference; /* one of these two is NULL */
    const char *query;
    bool truncates;
    bool may_repeat;
} RowsRequest;

/* Into the address's table. Gives the count of rows. */
bool publish_rows(const Session *session, const Address *address, const RowsRequest *request,
                  guint64 *count, GError **error);
