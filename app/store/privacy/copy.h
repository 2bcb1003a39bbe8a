/* Copies snapshots into an empty workbench. copy.c has the one list of what an output may hold.
 * Every output that is meant to be passed on reads such a copy, which masked_copy.h makes. */
#pragma once

#include "store/snapshot.h"

/* Each level includes the one before. */
typedef enum {
    COPY_SHAPE,  /* names, types, counts, lengths and the results of rules */
    COPY_VALUES, /* whole profiles */
    COPY_ROWS,
} CopyLevel;

/* Lists of ids have commas between them, and NULL stands for all. */
typedef struct {
    const char *snapshot_ids;
    CopyLevel level;
    /* Values pass through the functions of mask_functions.h, which the target must have. */
    bool is_masked;
    bool is_for_script; /* also copies the audit of jobs, and the text of skipped lines */
    bool keeps_answers; /* copies the answers to the user's own SSIS requests unmasked */
    /* These save time when the reader needs less. A column's lists are its values, lengths,
     * patterns and so on. */
    const char *listed_ids; /* the snapshots whose columns get their lists */
    guint max_values;       /* in a list of common values; 0 for all */
    bool adds_lists;        /* copies only the lists, for snapshots that the target already has */
} CopyRequest;

/* The copies keep their ids. */
bool copy_results(Workbench *target, Workbench *source, const CopyRequest *request, GError **error);

/* Whether the table holds lists, and so is filled only for the snapshots in `listed_ids`. */
bool copy_is_list(const char *table);

/* Makes an unmasked copy, for use within this process. */
static inline bool copy_snapshots(Workbench *target, Workbench *source, const char *snapshot_ids,
                                  CopyLevel level, GError **error)
{
    return copy_results(target, source, &(CopyRequest){snapshot_ids, .level = level}, error);
}

/* Adds the rows of a snapshot that was copied without them. */
bool copy_add_rows(Workbench *target, Workbench *source, guint64 snapshot_id, GError **error);
