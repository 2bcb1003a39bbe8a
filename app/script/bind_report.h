/* What the HTML report's script needs of the operations: drill-down, changes and history. */
#pragma once

#include "sandbox.h"

#include <lauxlib.h>

/* The name of that script, as an export. */
#define PAGE_SCRIPT "report"

/* Makes the missing profiles of all loads of these Snapshots' datasets, which history shows. */
bool page_prepare(const Session *session, const GPtrArray *snapshots, GError **error);

/* For a sandbox. scripts/assay/native.lua describes them. */
extern const luaL_Reg PAGE_FUNCTIONS[];
