/* Notices layouts that assay does not assume by itself, but that the user may have meant. */
#pragma once

#include "scanner.h"

/* Advice on another delimiter or on --widths, if all of the first lines bear it out; else NULL. */
char *hint_other_layout(const Window *window, const Dialect *dialect);
