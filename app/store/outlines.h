#pragma once

#include "discover/outline.h"
#include "snapshot.h"

/* Of a profiled snapshot. `strength` is that of the inclusions to be sought. */
TableFacts *table_facts_load(Sql *sql, const Snapshot *snapshot, Comparison comparison,
                             double strength);
