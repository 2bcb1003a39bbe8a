/* The level-wise search, which tries sets of columns in order of their size. It suits any strength,
 * but its work grows with the count of sets that fail. */
#pragma once

#include "worker_pool.h"

/* Records the minimal constraints that at most `allowance` rows violate. With an allowance above 0
 * it skips the exact ones, because an exact search finds those too.
 *
 * If the pool has a template, it records every candidate of the template that passes. That includes
 * exact and trivial ones, as SSIS reports them. */
void lattice_search(WorkerPool *pool, guint32 allowance);
