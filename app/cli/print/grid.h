/* Prints cells of text in aligned columns. */
#pragma once

#include "terminal.h"

typedef struct Grid Grid;

/* `columns` has a letter for each column. 'l' aligns it left, and 'r' right. 'f' aligns it left,
 * and lets it be cut so that the lines fit the window. 'c' is cut too, but first loses whole
 * clauses after a comma. Output to a file or a pipe has no window, and is not cut to fit one. */
Grid *grid_new(const Terminal *terminal, const char *columns, int indent);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Both add the next cell, row by row, with its control characters escaped. */
void grid_add(Grid *grid, Style style, Text text);
G_GNUC_PRINTF(3, 4) void grid_addf(Grid *grid, Style style, const char *format, ...);

/* Adds a row of faint headings, given with commas between them. */
void grid_add_headings(Grid *grid, const char *headings);

void grid_align_right(Grid *grid, guint column);

/* Prints the rows that were added since the last call. Columns may widen from one call to the next.
 */
void grid_print(Grid *grid);
