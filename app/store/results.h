/* Stores what the engine found about a snapshot. */
#pragma once

#include "profile/profile.h"
#include "snapshot.h"

/* The types, and the typed view if there are rows. */
void results_store_types(Sql *sql, const Snapshot *snapshot, const Profile *profile);

/* All other figures, in place of any earlier ones. */
void results_store_profile(Sql *sql, const Snapshot *snapshot, const Profile *profile);
