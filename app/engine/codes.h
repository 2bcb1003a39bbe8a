/* A column's rows as their tally codes, in as few bytes each as the largest code needs. */
#pragma once

#include "region.h"

/* Start from {.bytes.budget = ...}. */
typedef struct {
    Region bytes;
    gsize count;
    int width; /* 1, 2 or 4; or 0 while every row has brought a new value, which needs no bytes */
} Codes;

/* `limit` is above every code so far. */
void codes_append(Codes *codes, const guint32 *added, gsize count, gsize limit);

static inline guint32 codes_get(const Codes *codes, gsize row)
{
    switch (codes->width) {
    case 0:
        return (guint32)row + 1;
    case 1:
        return ((const guint8 *)codes->bytes.data)[row];
    case 2:
        return ((const guint16 *)codes->bytes.data)[row];
    default:
        return ((const guint32 *)codes->bytes.data)[row];
    }
}
