/* Keeps copies of rows that must outlive their batch. */
#pragma once

#include "base/buffer.h"
#include "base/cell.h"

/* Start from {.bytes.budget = ...}, and end by clearing `bytes`. */
typedef struct {
    Buffer bytes; /* the rows, end to end: each is the lengths of its cells, and then their text */
    gsize used;
} RowStore;

/* Returns the offset by which the row is found again. */
gsize row_store_add(RowStore *store, const Cell *cells, guint count);

/* Fills and returns `cells`, which are valid until the next addition. */
Cell *row_store_get(const RowStore *store, gsize offset, Cell *cells, guint count);
