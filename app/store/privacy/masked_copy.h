/* The only way from the workbench to an output that is meant to be passed on. The output reads a
 * copy of the workbench. That holds only what copy.c allows, masked as mask.h decides. */
#pragma once

#include "copy.h"
#include "mask.h"

typedef struct MaskedCopy {
    const Session *session; /* of the original */
    Workbench *copy;
    Mask *mask;
    CopyLevel level;
    bool keeps_answers;
    GHashTable *unlisted; /* the ids of the snapshots whose lists have not been copied yet */
} MaskedCopy;

typedef struct {
    CopyRequest copy;       /* its `is_masked` is ignored */
    const char *output_ids; /* the snapshots that the output is about */
    bool shows_personal;
    bool may_add_lists; /* masked_copy_add_lists may be called later */
} MaskedCopyRequest;

/* Fills `target`, an empty workbench. Takes ownership of it, even on failure. */
MaskedCopy *masked_copy_open(const Session *session, Workbench *target,
                             const MaskedCopyRequest *request, GError **error);
void masked_copy_close(MaskedCopy *masked_copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MaskedCopy, masked_copy_close)

/* Copies the lists of values, patterns and so on for the snapshots that are still without them. */
bool masked_copy_add_lists(MaskedCopy *masked_copy, GError **error);

/* What a query reads of the original. */
typedef struct {
    GArray *snapshot_ids; /* of guint64: the snapshots whose rows it reads */
    bool reads_more;      /* it reads results, or another program's tables */
    bool reads_lists;     /* see copy_is_list */
    const char *hidden;   /* a dataset whose rows it reads and may not show; or NULL */
} QueryReads;

/* Prepares a user's query on the original, without running it, to find what it reads. */
bool masked_copy_inspect_query(MaskedCopy *masked_copy, const char *query, QueryReads *reads,
                               GError **error);
void query_reads_clear(QueryReads *reads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QueryReads, query_reads_clear)
