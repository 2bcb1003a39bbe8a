/* Tells packages and containers, whose time is that of other tasks, from tasks. */
#pragma once

#include "timing.h"

/* Sets the kind and the basis of every executable that its own events have not shown to be a
 * package. */
void containers_find(Timing *timing);
