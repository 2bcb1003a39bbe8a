/* The ways by which the values of one column get into another: foreign keys, renamings, comparisons
 * between datasets, and the queries of derived loads. What is hidden at one end is hidden at the
 * other. */
#pragma once

#include "mask.h"

Links *links_new(Mask *mask);
void links_free(Links *links);

/* Reads the datasets that the mask's `unlinked` ones are linked to, and brings every field of the
 * mask up to date. */
void links_spread(Links *links);
