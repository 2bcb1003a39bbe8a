/* Passes a source's batches to several consumers, on a fixed number of threads.
 *
 * Each consumer gets every batch, in order and on one thread at a time. Different consumers run in
 * parallel. So what a consumer builds does not depend on the number of threads. The first consumer
 * is assumed to be the slowest, and always has priority. */
#pragma once

#include "base/cancel.h"
#include "importers/source.h"

typedef struct {
    Source *source;
    const CancelToken *cancel;
    Batch **batches; /* a ring; the callbacks get an index into it */
    guint batch_count;
    guint consumer_count;
    guint threads;

    void *context;
    bool (*on_read)(void *context, guint batch, GError **error); /* after each read, in order */
    void (*prepare)(void *context, guint batch); /* before consumers, in any order */
    bool (*consume)(void *context, guint batch, guint consumer, GError **error);
} Pipeline;

/* Runs until the source is drained, or to the first error. */
bool pipeline_run(const Pipeline *pipeline, GError **error);
