/* Finds and stores the inclusions among a shelf's tables, whose keys are ranked. */
#pragma once

#include "store/table_cache.h"

/* Sets `is_complete` to false if composite keys had too many candidates for all to be tried. */
bool inclusions_find(TableCache *cache, double strength, bool *is_complete, GError **error);

/* Measures one, whatever it is like, and stores it through the ledger. */
bool inclusion_test(TableCache *cache, const CachedTable *child, const ColumnList *columns,
                    const CachedTable *parent, const ColumnList *parent_columns,
                    const DiscoveryWriter *writer, GError **error);
