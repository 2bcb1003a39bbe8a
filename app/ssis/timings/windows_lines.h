/* Windows writes lines of its own about a package's start and end, which name no execution. */
#pragma once

#include "timing.h"

/* Once containers are known: an execution that is made of such lines is merged into the one that
 * the package logged itself, if there is one. */
void windows_lines_merge(Timing *timing);
