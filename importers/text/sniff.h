/* Works out a delimited file's dialect, by scanning its first lines in each likely one. */
#pragma once

#include "scanner.h"

/* Reads from the window's position without moving it. What the options state is kept.
 * `width` gets the commonest count of cells. */
Dialect sniff_dialect(const Window *window, const ReadOptions *options, guint *width);
