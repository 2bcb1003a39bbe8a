/* The answers of mask.h and screen.h as SQL functions, for the allow-list in store/copy.c. */
#pragma once

#include "mask.h"

/* On the connection that is being filled. A NULL mask removes them again. */
void mask_functions_register(Sql *target, Mask *mask);
