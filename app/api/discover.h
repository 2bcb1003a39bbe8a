/* Finding keys, dependencies and inclusions, and storing them in one transaction. */
#pragma once

#include "store/discoveries.h"
#include "store/session.h"

/* Inclusions are sought among these Snapshots, of which each has rows and a profile. Loads of one
 * dataset are kept apart: the second of each is searched with the other seconds. */
bool discover(const Session *session, const GPtrArray *snapshots, const DiscoveryScope *scope,
              GError **error);
