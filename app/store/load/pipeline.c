/* No thread has a fixed role. Each prefers the first lane; then the lanes of the batch that it has
 * just read, which is still in its cache; then to read the next batch; and then any other lane. */
#include "pipeline.h"

typedef struct {
    bool is_prepared;
    guint lanes_left;
    GThread *reader;
} Slot;

typedef struct {
    guint64 next; /* the number of the batch that it waits for */
    bool is_busy;
} Lane;

typedef struct {
    const Pipeline *pipeline;
    GMutex mutex; /* guards all below */
    GCond has_changed;
    Slot *slots;
    Lane *lanes;
    guint64 batches_read;
    guint64 batches_done;
    guint idle_threads;
    bool is_reading;
    bool is_drained;
    bool has_outsize; /* the last batch read, which none may follow until it is done */
    GError *error;
} Run;

static Slot *slot_of(const Run *run, guint64 batch)
{
    return &run->slots[batch % run->pipeline->batch_count];
}

static Lane *find_lane(const Run *run, bool only_own)
{
    for (Lane *lane = run->lanes; lane < run->lanes + run->pipeline->lane_count; lane++) {
        const Slot *slot = slot_of(run, lane->next);
        if (!lane->is_busy && lane->next < run->batches_read && slot->is_prepared &&
            (!only_own || lane == run->lanes || slot->reader == g_thread_self()))
            return lane;
    }
    return NULL;
}

static bool can_read(const Run *run)
{
    guint max_in_flight = run->has_outsize ? 1 : run->pipeline->batch_count;
    return !run->is_reading && !run->is_drained &&
           run->batches_read - run->batches_done < max_in_flight;
}

/* Takes the mutex back after work, and wakes the threads that wait for its outcome. */
static void rejoin(Run *run, GError *error)
{
    g_mutex_lock(&run->mutex);
    if (error && !run->error)
        run->error = error;
    else if (error)
        g_error_free(error);
    if (run->idle_threads)
        g_cond_broadcast(&run->has_changed);
}

static void read_batch(Run *run)
{
    const Pipeline *pipeline = run->pipeline;
    Slot *slot = slot_of(run, run->batches_read);
    guint index = (guint)(slot - run->slots);
    if (run->has_outsize)
        batch_reset(pipeline->batches[slot_of(run, run->batches_read - 1) - run->slots]);
    *slot = (Slot){false, pipeline->lane_count, g_thread_self()};
    run->is_reading = true;
    g_mutex_unlock(&run->mutex);

    GError *error = NULL;
    Source *source = pipeline->source;
    batch_reset(pipeline->batches[index]);
    bool is_read = cancel_check(pipeline->cancel, &error) &&
                   source->methods->read(source, pipeline->batches[index], &error) &&
                   pipeline->on_read(pipeline->context, index, &error);
    /* A source that was stopped halfway may not know why. */
    if (!is_read && cancel_is_requested(pipeline->cancel)) {
        g_clear_error(&error);
        cancel_check(pipeline->cancel, &error);
    }
    rejoin(run, error);
    run->is_reading = false;
    run->is_drained = source->is_drained;
    run->has_outsize = batch_is_outsize(pipeline->batches[index]);
    run->batches_read++;
    if (!is_read)
        return;

    g_mutex_unlock(&run->mutex);
    pipeline->prepare(pipeline->context, index);
    rejoin(run, NULL);
    slot->is_prepared = true;
}

static void advance_lane(Run *run, Lane *lane)
{
    const Pipeline *pipeline = run->pipeline;
    Slot *slot = slot_of(run, lane->next);
    lane->is_busy = true;
    g_mutex_unlock(&run->mutex);

    GError *error = NULL;
    pipeline->consume(pipeline->context, (guint)(slot - run->slots), (guint)(lane - run->lanes),
                      &error);
    rejoin(run, error);
    *lane = (Lane){lane->next + 1, false};
    run->batches_done += --slot->lanes_left == 0;
}

static void *work(void *context)
{
    Run *run = context;
    g_mutex_lock(&run->mutex);
    while (!run->error && !(run->is_drained && run->batches_done == run->batches_read)) {
        Lane *lane = find_lane(run, can_read(run));
        if (lane) {
            advance_lane(run, lane);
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
    g_autofree Slot *slots = g_new0(Slot, pipeline->batch_count);
    g_autofree Lane *lanes = g_new0(Lane, pipeline->lane_count);
    g_autofree GThread **helpers = g_new(GThread *, pipeline->threads);
    Run run = {pipeline, .slots = slots, .lanes = lanes};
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
