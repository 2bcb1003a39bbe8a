/* Makes one snapshot, with its profile, of one or more tables, in one transaction. */
#pragma once

#include "importers/catalog.h"
#include "profiling.h"
#include "store/awaited_checks.h"

typedef struct {
    const char *as; /* may be NULL, like the next */
    const char *label;
    const char *const *options; /* as store/settings.h has them */
    bool forgets_options;
    bool has_all_options; /* so it inherits only what the last load's values settled */
    bool is_staged;       /* its columns are picked, its nulls marked and its remarks made */
    bool keeps_rows;
    bool profiles;
    bool is_in_batch;             /* of the tables of one folder, archive or database, */
    guint64 batch;                /* whose first snapshot had this id; 0 if this is the first */
    const GArray *awaited_checks; /* of AwaitedCheck; may be NULL */
    /* Records more about the snapshot, in its transaction. May be NULL. */
    void (*annotate)(void *context, const Snapshot *snapshot);
    Adviser advise; /* may be NULL */
    void *context;
} IngestRequest;

/* Several items have their columns matched by name. `origin` is the path or address that they came
 * from. Fails with ASSAY_ERROR_NO_TABLE if they hold nothing at all. */
Snapshot *ingest(const Session *session, const IngestRequest *request, const char *origin,
                 Item *const *items, guint item_count, GError **error);

/* The snapshot that ingest would only repeat for this file: the latest of its dataset with its
 * label, if that has the same content and options. Otherwise NULL. */
Snapshot *ingest_find_unchanged(const Session *session, const IngestRequest *request,
                                const Item *item);
