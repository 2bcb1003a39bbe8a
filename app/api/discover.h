/* What other operations need of discovery. */
#pragma once

#include "operation.h"
#include "store/discoveries.h"

/* Searches Snapshots that have rows and a profile, and stores the results in one transaction.
 * Foreign keys are looked for among them. Snapshots of one dataset are kept apart: the second of
 * each dataset is searched together with the second of the others. */
bool discover_and_store(const Session *session, const GPtrArray *snapshots,
                        const DiscoveryScope *scope, GError **error);

/* Calls discover_and_store, and gives the results to the listener, which may be NULL. */
bool discover_snapshots(AssaySession *session, const GPtrArray *snapshots,
                        const AssaySearchOptions *options, const AssayDiscoverListener *listener,
                        GError **error);
