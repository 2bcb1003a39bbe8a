/* How long-running work reports its progress. */
#pragma once

#include <glib.h>

typedef struct {
    const char *stage; /* NULL means only that work goes on; threads may report that at once */
    double fraction;   /* of the stage; 0 where that is unknown */
    guint64 rows;      /* 0 for a stage that does not count rows */
} ProgressUpdate;

typedef struct {
    /* It is called often and from any thread. Two threads never report a stage at once. */
    void (*report)(void *context, ProgressUpdate advance);
    void *context;
} Progress;
