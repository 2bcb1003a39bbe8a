/* Works out a delimited file's dialect, by scanning its first lines in each likely one. */
#pragma once

#include "scanner.h"

/* Looks at the text from the window's position, without moving it. Whatever the options state is
 * kept. `width` gets the commonest count of cells. */
Dialect sniff_dialect(const TextWindow *window, const ReadOptions *options, guint *width);

/* Looks for a layout that is never assumed, but that the user may have meant: an unusual delimiter,
 * or fixed widths. Returns advice if all the first lines fit one, and otherwise NULL. */
char *sniff_other_layout(const TextWindow *window, const Dialect *dialect);
