/* The one way from the workbench to an output that is made to be passed on. The output reads a copy
 * that holds only what store/copy.c allows, masked as mask.h decides. */
#pragma once

#include "copy.h"
#include "mask.h"

typedef struct MaskedCopy {
    const Session *session; /* of the original */
    Workbench *copy;
    Mask *mask;
    CopyLevel level;
    bool keeps_answers;
    GHashTable *unlisted; /* the ids of loads whose lists masked_copy_add_lists would copy */
} MaskedCopy;

typedef struct {
    CopyRequest copy;       /* whose `is_masked` is set by the gate */
    const char *output_ids; /* the loads that the output is about */
    bool shows_personal;
    bool may_add_lists; /* later, for the loads that `copy` does not list */
} MaskedCopyRequest;

/* Fills `target`, an empty workbench, and takes it even on failure. */
MaskedCopy *masked_copy_open(const Session *session, Workbench *target,
                             const MaskedCopyRequest *request, GError **error);
void masked_copy_close(MaskedCopy *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MaskedCopy, masked_copy_close)

/* Copies the lists that were put off, if any are. */
bool masked_copy_add_lists(MaskedCopy *gate, GError **error);

/* What a query reads of the original. */
typedef struct {
    GArray *snapshot_ids; /* of guint64: those whose rows it reads */
    bool reads_more;      /* results, or another program's tables */
    bool reads_lists;
    const char *hidden; /* the name of a dataset whose rows may not leave; or NULL */
} QueryReads;

bool masked_copy_inspect_query(MaskedCopy *gate, const char *query, QueryReads *reads,
                               GError **error);
void query_reads_clear(QueryReads *reads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QueryReads, query_reads_clear)
