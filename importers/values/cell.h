/* One cell of a table, borrowed from whoever read it. */
#pragma once

#include "text.h"

/* So many bytes after a cell's text can be read, which lets loops work on whole words. */
enum {
    CELL_PADDING = 64
};

typedef struct {
    const char *text; /* valid UTF-8, or NULL for a null */
    guint32 length;
    bool is_literal; /* was quoted or typed, and so is no null marker */
} Cell;

static inline Text cell_text(Cell cell)
{
    return (Text){cell.text ? cell.text : "", cell.length};
}
