/* Snapshots a server's tables, each in a transaction of its own. One that fails stops no other. */
#pragma once

#include "server_tables.h"
#include "store/load/ingest.h"

typedef struct {
    const Address *address;
    ServerScope scope;
    const char *query; /* in place of tables; or NULL */
    bool resumes;
    IngestRequest ingest;

    void *listener;
    void (*on_snapshot)(void *listener, const Snapshot *snapshot, bool is_new);
    void (*on_failure)(void *listener, const GError *error);
} HarvestRequest;

typedef struct {
    guint stored;
    guint kept; /* from the run that is resumed */
    guint passed_over;
    guint failed; /* tables, and databases that could not be listed */
} HarvestCounts;

/* Fails only if it cannot begin, or is interrupted. */
bool harvest(const Session *session, const HarvestRequest *request, HarvestCounts *counts,
             GError **error);
