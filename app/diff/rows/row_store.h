/* Copies of rows that outlive their batch, end to end. */
#pragma once

#include "base/buffer.h"
#include "base/cell.h"

/* Start from {.bytes.budget = ...}, and end with buffer_clear. */
typedef struct {
    Buffer bytes;
    gsize used;
} RowStore;

/* Returns where the row lies. */
gsize row_store_add(RowStore *store, const Cell *cells, guint count);

/* Fills and returns `cells`, which are good until the next addition. */
Cell *row_store_get(const RowStore *store, gsize place, Cell *cells, guint count);
