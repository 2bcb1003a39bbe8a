/* The search for exact constraints of any size. Its work grows with the count of results, and not
 * with the count of sets that fail. */
#pragma once

#include "worker_pool.h"

/* Records the minimal exact constraints of a table that has at least two rows. */
void hitting_search(WorkerPool *pool);
