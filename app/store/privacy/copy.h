/* Copies loads into an empty workbench. This is the one list of what an output may hold: whatever
 * is made to be passed on reads such a copy, which privacy/gate.h makes. */
#pragma once

#include "store/snapshot.h"

/* Each level has all of the one before. */
typedef enum {
    COPY_SHAPE,  /* names, types, counts, lengths and the verdicts of rules */
    COPY_VALUES, /* whole profiles */
    COPY_ROWS,
} CopyLevel;

/* Lists of ids have commas between them, and NULL stands for all. */
typedef struct {
    const char *snapshot_ids;
    CopyLevel level;
    /* The target has the functions of privacy/mask_functions.h, and values pass through them. */
    bool is_masked;
    bool is_for_script; /* it also gets the audit of jobs, and the text of skipped lines */
    bool keeps_answers; /* to the user's own SSIS requests, unmasked */
    /* To save time, where the reader is known to need less. */
    const char *listed_ids; /* the loads whose columns get their lists */
    guint max_values;       /* in a list of common values; 0 for all */
    bool adds_lists;        /* and nothing else, to a copy that has those loads without them */
} CopyRequest;

/* The copies keep their ids. */
bool copy_results(Workbench *target, Workbench *source, const CopyRequest *request, GError **error);

/* Whether the table is one of those that only the listed loads fill. */
bool copy_is_list(const char *table);

/* For a copy that stays within this process, and so needs no mask. */
static inline bool copy_snapshots(Workbench *target, Workbench *source, const char *snapshot_ids,
                                  CopyLevel level, GError **error)
{
    return copy_results(target, source, &(CopyRequest){snapshot_ids, .level = level}, error);
}

/* Adds the rows of a load that was copied without them. */
bool copy_add_rows(Workbench *target, Workbench *source, guint64 snapshot_id, GError **error);
