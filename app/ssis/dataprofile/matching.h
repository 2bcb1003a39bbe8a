/* Which loads a request's table stands for. */
#pragma once

#include "request.h"
#include "store/snapshot.h"

typedef struct Roster Roster;

/* Borrows the Snapshots. */
Roster *roster_new(Sql *sql, const GPtrArray *snapshots);
void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

/* Those that fit the name best, which may be none or several. */
GPtrArray *roster_find(const Roster *roster, const RequestSide *side);

/* The one that fits best, and of equals the one from the same place as `beside`; or NULL. */
const Snapshot *roster_find_beside(const Roster *roster, const RequestSide *side,
                                   const Snapshot *beside);
