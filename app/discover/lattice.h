/* The search that tries sets of columns in order of size. It suits any strength, but its work
 * grows with the count of sets that fail. */
#pragma once

#include "row_sample.h"

/* Records the minimal constraints that have at most `allowance` rows in breach. With an allowance
 * above 0 it passes over the exact ones, since an exact search finds those too. */
void lattice_search(Crew *crew, const Sketch *sketch, guint32 allowance);
