/* Offers the decisions of mask.h and sanitize.h as SQL functions, which copy.c calls. */
#pragma once

#include "mask.h"

/* Registers them on the connection that is being filled. A NULL mask removes them again. */
void mask_functions_register(Sql *target, Mask *mask);
