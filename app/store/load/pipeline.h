/* Carries a source's batches through lanes, on a fixed number of threads.
 *
 * Each lane sees every batch, in order and on one thread at a time; different lanes run side by
 * side. So what a lane builds does not depend on the number of threads. The first lane is
 * taken to be the slowest, and is never left waiting. */
#pragma once

#include "base/cancel.h"
#include "importers/source.h"

typedef struct {
    Source *source;
    const CancelToken *cancel;
    Batch **batches; /* a ring, which the callbacks know by index */
    guint batch_count;
    guint lane_count;
    guint threads;

    void *context;
    bool (*on_read)(void *context, guint batch, GError **error); /* in order, like a lane */
    void (*prepare)(void *context, guint batch);                 /* before any lane, in any order */
    bool (*consume)(void *context, guint batch, guint lane, GError **error);
} Pipeline;

/* Runs until the source is drained, or to the first error. */
bool pipeline_run(const Pipeline *pipeline, GError **error);
