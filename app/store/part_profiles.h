/* Profiles of parts of a snapshot's rows, by the same engine and in the same views as any other. */
#pragma once

#include "loaded_table.h"
#include "table/groups.h"

enum {
    MAX_PARTS = 10000
};

/* Profiles these loaded columns for each group that has rows in `scope`, or for the only group in
 * any case. Returns, by group, the id of its snapshot in `scratch`, or 0. */
guint64 *part_profiles_store(const LoadedTable *table, const guint *columns, guint count,
                             const Groups *groups, const RowSet *scope, Workbench *scratch,
                             GError **error);
