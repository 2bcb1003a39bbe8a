/* Decides how much of each column an output may show. docs/privacy.md gives the rules.
 *
 * A personal column is personal in all snapshots of its dataset. Its values may also have reached
 * other columns, so a Mask reads each dataset that it is asked about, and all that are linked to
 * it. Errors go to the workbench's Sql. */
#pragma once

#include "mask_dataset.h"

/* How much of a column may be shown, from everything to nothing. */
typedef enum {
    SHOWN_ALL,
    SHOWN_STATISTICS, /* the statistics of a measure, and its common values */
    SHOWN_COMMON,     /* only the common values */
    SHOWN_NONE,
} Shown;

typedef struct {
    const Session *session;
    Sql *sql;
    bool shows_personal;     /* it still finds what is personal, but hides nothing */
    GHashTable *dataset_ids; /* of all datasets in the workbench, by name_key */

    /* What has been read so far, by id. */
    GHashTable *datasets;
    GHashTable *snapshots;
    GHashTable *columns;

    /* The other fields are private. */
    bool has_read_all;
    GPtrArray *unlinked;          /* the datasets whose links have not been followed yet */
    Rows *pairs;                  /* the linked columns of the whole workbench */
    GHashTable *pairs_by_dataset; /* by name_key, a GArray of indexes into `pairs` */
    GArray *links;
    GArray *derivations;
} Mask;

Mask *mask_new(const Session *session, bool shows_personal);
void mask_free(Mask *mask);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mask, mask_free)

/* Reads the datasets of these snapshots. The ids have commas between them, and NULL means all. */
void mask_read_snapshots(Mask *mask, const char *snapshot_ids);

/* Searches the rows of those among these snapshots that were loaded without such a search. */
bool mask_examine_rows(Mask *mask, const char *snapshot_ids, GError **error);

/* These read the dataset if necessary, and return NULL if there is none. */
MaskSnapshot *mask_snapshot(Mask *mask, guint64 snapshot_id);
MaskDataset *mask_dataset(Mask *mask, const char *name);

Shown mask_shown(Mask *mask, MaskColumn *column);

/* Whether at least MASK_MIN_COMMON_ROWS rows are known to have the value. */
bool mask_is_common(Mask *mask, MaskColumn *column, Text value);

/* Whether any dataset of the workbench has values or names to hide. */
bool mask_hides_anything(Mask *mask);

static inline bool mask_hides_in(const Mask *mask, const MaskDataset *dataset)
{
    return !mask->shows_personal && (dataset->hides_values || dataset->hides_names);
}
