#include "parallel.h"

#include <stdatomic.h>

typedef struct {
    void (*task)(void *context, gsize number);
    void *context;
    gsize count;
    atomic_size_t next;
} ParallelLoop;

static void *work(void *data)
{
    ParallelLoop *loop = data;
    for (gsize number = 0; (number = loop->next++) < loop->count;)
        loop->task(loop->context, number);
    return NULL;
}

void parallel_for(guint threads, gsize count, void (*task)(void *context, gsize number),
                  void *context)
{
    if (!count)
        return;
    ParallelLoop loop = {task, context, count, 1};
    gsize helper_count = MIN(threads, count) - 1;
    g_autofree GThread **helpers = g_new(GThread *, helper_count);
    for (gsize i = 0; i < helper_count; i++)
        helpers[i] = g_thread_try_new("work", work, &loop, NULL);
    task(context, 0);
    work(&loop);
    for (gsize i = 0; i < helper_count; i++)
        if (helpers[i])
            g_thread_join(helpers[i]);
}
