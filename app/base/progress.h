/* How long work tells of its advance. */
#pragma once

#include <glib.h>

typedef struct {
    const char *stage; /* NULL only says that work goes on, which threads may say at once */
    double fraction;   /* of the stage; 0 where that is unknown */
    guint64 rows;      /* 0 for a stage that does not go by rows */
} Advance;

typedef struct {
    /* Called often, and from any thread, but never from two at once. */
    void (*report)(void *context, Advance advance);
    void *context;
} Progress;
