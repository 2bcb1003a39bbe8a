/* What discover, profile --all and show have in common. */
#pragma once

#include "cli/command.h"
#include "store/discoveries.h"

/* By what is Sought, the option that names one. */
extern const char *const HYPOTHESIS_OPTIONS[DISCOVERY_KIND_COUNT];

bool discovery_read_scope(const Call *call, DiscoveryScope *scope, GError **error);

/* Searches these Snapshots, and in a table prints what it finds. */
bool discovery_run(Call *call, const GPtrArray *snapshots, const DiscoveryScope *scope,
                   bool shows_all, GError **error);

/* What has been stored of the kinds in `scope`, or for NULL of all. Prints nothing if none was
 * sought. */
void discovery_print(const Terminal *terminal, Sql *sql, const Snapshot *snapshot,
                     const DiscoveryScope *scope, bool shows_all);

/* The only result of its kind, with all its violations. */
void discovery_print_one(const Terminal *terminal, Sql *sql, guint64 snapshot_id,
                         DiscoveryKind kind);
