/* No thread has a fixed role. Each takes the first of these tasks that is available:
 *
 * 1. Run the first consumer.
 * 2. Run a consumer on a batch that this thread has read, which is still in its cache.
 * 3. Read the next batch.
 * 4. Run any other consumer. */
#include "pipeline.h"

typedef struct {
    bool is_prepared;
    guint consumers_left;
    GThread *reader;
} BatchState;

typedef struct {
    guint64 next; /* the number of the batch that it waits for */
    bool is_busy;
} Consumer;

typedef struct {
    const Pipeline *pipeline;
    GMutex mutex; /* guards the fields below */
    GCond has_changed;
    BatchState *slots;
    Consumer *consumers;
    guint64 batches_read;
    guint64 batches_done;
    guint idle_threads;
    bool is_reading;
    bool is_drained;
    bool has_outsize; /* the last batch read is huge, so it must be done before the next is read */
    GError *error;
} PipelineRun;

static BatchState *slot_of(const PipelineRun *run, guint64 batch)
{
    return &run->slots[batch % run->pipeline->batch_count];
}

static Consumer *find_consumer(const PipelineRun *run, bool only_own)
{
    for (Consumer *consumer = run->consumers;
         consumer < run->consumers + run->pipeline->consumer_count; consumer++) {
        const BatchState *slot = slot_of(run, consumer->next);
        if (!consumer->is_busy && consumer->next < run->batches_read && slot->is_prepared &&
            (!only_own || consumer == run->consumers || slot->reader == g_thread_self()))
            return consumer;
    }
    return NULL;
}

static bool can_read(const PipelineRun *run)
{
    guint max_in_flight = run->has_outsize ? 1 : run->pipeline->batch_count;
    return !run->is_reading && !run->is_drained &&
           run->batches_read - run->batches_done < max_in_flight;
}

/* Locks the mutex again after a task, records its error, and wakes the waiting threads. */
static void relock(PipelineRun *run, GError *error)
{
    g_mutex_lock(&run->mutex);
    if (error && !run->error)
        run->error = error;
    else if (error)
        g_error_free(error);
    if (run->idle_threads)
        g_cond_broadcast(&run->has_changed);
}

static void read_batch(PipelineRun *run)
{
    const Pipeline *pipeline = run->pipeline;
    BatchState *slot = slot_of(run, run->batches_read);
    guint index = (guint)(slot - run->slots);
    if (run->has_outsize)
        batch_reset(pipeline->batches[slot_of(run, run->batches_read - 1) - run->slots]);
    *slot = (BatchState){false, pipeline->consumer_count, g_thread_self()};
    run->is_reading = true;
    g_mutex_unlock(&run->mutex);

    GError *error = NULL;
    Source *source = pipeline->source;
    batch_reset(pipeline->batches[index]);
    bool is_read = cancel_check(pipeline->cancel, &error) &&
                   source->methods->read(source, pipeline->batches[index], &error) &&
                   pipeline->on_read(pipeline->context, index, &error);
    /* A source that was cancelled in the middle of a read may report a misleading error. */
    if (!is_read && cancel_is_requested(pipeline->cancel)) {
        g_clear_error(&error);
        cancel_check(pipeline->cancel, &error);
    }
    relock(run, error);
    run->is_reading = false;
    run->is_drained = source->is_drained;
    run->has_outsize = batch_is_outsize(pipeline->batches[index]);
    run->batches_read++;
    if (!is_read)
        return;

    g_mutex_unlock(&run->mutex);
    pipeline->prepare(pipeline->context, index);
    relock(run, NULL);
    slot->is_prepared = true;
}

static void advance_consumer(PipelineRun *run, Consumer *consumer)
{
    const Pipeline *pipeline = run->pipeline;
    BatchState *slot = slot_of(run, consumer->next);
    consumer->is_busy = true;
    g_mutex_unlock(&run->mutex);

    GError *error = NULL;
    pipeline->consume(pipeline->context, (guint)(slot - run->slots),
                      (guint)(consumer - run->consumers), &error);
    relock(run, error);
    *consumer = (Consumer){consumer->next + 1, false};
    run->batches_done += --slot->consumers_left == 0;
}

static void *work(void *context)
{
    PipelineRun *run = context;
    g_mutex_lock(&run->mutex);
    while (!run->error && !(run->is_drained && run->batches_done == run->batches_read)) {
        Consumer *consumer = find_consumer(run, can_read(run));
        if (consumer) {
            advance_consumer(run, consumer);
        } else if (can_read(run)) {
            read_batch(run);
        } else {
            run->idle_threads++;
            g_cond_wait(&run->has_changed, &run->mutex);
            run->idle_threads--;
        }
    }
    g_mutex_unlock(&run->mutex);
    return NULL;
}

bool pipeline_run(const Pipeline *pipeline, GError **error)
{
    g_autofree BatchState *slots = g_new0(BatchState, pipeline->batch_count);
    g_autofree Consumer *consumers = g_new0(Consumer, pipeline->consumer_count);
    g_autofree GThread **helpers = g_new(GThread *, pipeline->threads);
    PipelineRun run = {pipeline, .slots = slots, .consumers = consumers};
    g_mutex_init(&run.mutex);
    g_cond_init(&run.has_changed);
    for (guint i = 1; i < pipeline->threads; i++)
        helpers[i] = g_thread_new("load", work, &run);
    work(&run);
    for (guint i = 1; i < pipeline->threads; i++)
        g_thread_join(helpers[i]);
    g_cond_clear(&run.has_changed);
    g_mutex_clear(&run.mutex);
    if (run.error)
        g_propagate_error(error, run.error);
    return !run.error;
}
