/* Cells of text, printed in aligned columns. */
#pragma once

#include "terminal.h"

typedef struct Grid Grid;

/* A letter for each column: 'l' and 'r' align it, and 'f' is aligned left and may be cut so that
 * the lines fit the window. 'c' is like 'f', but first loses whole clauses after a comma. */
Grid *grid_new(const Terminal *terminal, const char *columns, int indent);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Each adds the next cell, row by row, and makes it visible. */
void grid_add(Grid *grid, Style style, Text text);
G_GNUC_PRINTF(3, 4) void grid_addf(Grid *grid, Style style, const char *format, ...);

/* Adds a row of faint headings, given with commas between them. */
void grid_add_headings(Grid *grid, const char *headings);

void grid_align_right(Grid *grid, guint column);

/* Prints the rows added since it last did. Columns may widen from one call to the next. */
void grid_print(Grid *grid);
