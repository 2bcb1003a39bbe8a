/* A Lua state with limits on time and memory. It holds assay's own scripts. Users' scripts run
 * inside it, in the restricted environment that scripts/assay/environment.lua gives them. */
#pragma once

#include "store/privacy/masked_copy.h"
#include "watchdog.h"

#include <lauxlib.h>

typedef struct {
    /* The session that scripts work with. For an export, its workbench may be a masked copy. */
    const Session *session;
    /* The session of the real workbench, whether or not there is a masked copy. */
    const Session *original;
    Session masked_session;  /* what `session` points to if there is a masked copy */
    MaskedCopy *masked_copy; /* what an export reads; or NULL */

    lua_State *lua;
    Watchdog *watchdog; /* NULL if the sandbox is trusted */
    gsize memory_used;  /* by Lua and the output together */
    gsize memory_limit;
    GString *output;      /* what an export has written */
    bool has_lost_output; /* the XML writer ran into the memory limit */
    /* Holds the profiles of groups of rows, or a job's staged rows. NULL until it is needed. */
    Workbench *scratch;
} Sandbox;

/* For built-in scripts alone. They have no time limit, and their garbage is not collected. */
Sandbox *sandbox_new_trusted(const Session *session);

/* For a user's scripts, and for exports. `masked_copy` may be NULL. */
Sandbox *sandbox_new(const Session *session, MaskedCopy *masked_copy);

void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

static inline Sandbox *sandbox_of(lua_State *lua)
{
    return *(Sandbox **)lua_getextraspace(lua);
}

/* Adds to the output. Returns false, and adds nothing, if that would pass the memory limit. */
bool sandbox_write(Sandbox *sandbox, Text text);
