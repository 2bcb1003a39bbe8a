/* Runs the iterations of a loop on several threads. */
#pragma once

#include <glib.h>

enum {
    ROWS_WORTH_A_THREAD = 50000 /* fewer rows are done sooner than a thread is started */
};

/* Calls `task` once for each number below `count`, lowest first, on up to `threads` threads. The
 * calling thread is one of them, and it gets number 0. If no other thread can be started, it does
 * all the work. */
void parallel_for(guint threads, gsize count, void (*task)(void *context, gsize number),
                  void *context);
