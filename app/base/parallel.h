#pragma once

#include <glib.h>

enum {
    ROWS_WORTH_A_THREAD = 50000
};

/* Calls `task` once for each number below `count`, lowest first, on up to `threads` threads. The
 * caller's is one of them, and is the one that gets number 0. */
void parallel_for(guint threads, gsize count, void (*task)(void *context, gsize number),
                  void *context);
