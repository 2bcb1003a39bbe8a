/* What masking knows about one dataset: its snapshots, their columns, and which of those are
 * personal. mask.h puts datasets together, and decides what may be shown. */
#pragma once

#include "store/session.h"
#include "store/snapshot.h"
#include "values/personal_column.h"

enum {
    MASK_MIN_COMMON_ROWS = 5 /* a value that fewer rows have is rare */
};

typedef struct MaskDataset MaskDataset;
typedef struct MaskSnapshot MaskSnapshot;

/* The columns of one name in all snapshots of a dataset. They are all masked alike. */
typedef struct {
    MaskDataset *dataset;
    char *key;            /* from name_key */
    GPtrArray *columns;   /* of MaskColumn, the earliest first */
    const char *personal; /* what it holds, like "phone numbers"; NULL if nothing personal */
    bool is_cleared;      /* by `annotate --not-personal` */
    bool hides_rare;
    bool is_in_foreign_key;
    bool is_name_hidden;
} MaskField;

typedef struct {
    guint64 id;
    guint position; /* from 1 */
    char *name;
    char *shown_name; /* replaces a hidden name; otherwise NULL */
    MaskSnapshot *snapshot;
    MaskField *field;
    ValueType type;
    bool is_examined; /* all its values were searched for personal data */
    bool is_nearly_unique;
    bool is_like_id; /* judged by its numbers alone */
    bool has_invalid;
    guint max_length;
    double filled;   /* the rows that are not null; NAN without a profile */
    double min, max; /* NAN unless it holds numbers */

    /* mask_column_read_common sets these. */
    GHashTable *common; /* of GBytes: the values that are not rare, invalid ones included */
    bool has_rare;
    bool is_measure; /* an amount or a count, as opposed to an id */
} MaskColumn;

struct MaskSnapshot {
    guint64 id;
    MaskDataset *dataset;
    GPtrArray *columns; /* of MaskColumn, in order */
    GHashTable *by_key; /* those columns, by name_key */
    char *query;        /* the SQL that derived it, or NULL */
    guint64 row_count;
    TableSubject subject;
    bool may_have_guessed_header;
    bool has_several_files;
    bool hides_names;
};

struct MaskDataset {
    guint64 id;
    char *name;
    GPtrArray *snapshots; /* of MaskSnapshot, the earliest first */
    GHashTable *fields;   /* of MaskField, by key */
    GStringChunk *texts;  /* owns the fields' `personal` */
    bool is_about_people; /* it has a personal column */
    bool hides_values;    /* of at least one column */
    bool hides_names;
};

/* Reads a dataset, and applies its annotations. Returns NULL if there is none with this id.
 *
 * A column is normally searched for personal data when it is loaded. One that was stored by an
 * earlier release, or imported from SSIS, is judged here by the values that its profile holds. */
MaskDataset *mask_dataset_read(Sql *sql, guint64 id);
void mask_dataset_free(MaskDataset *dataset);

/* Searches all rows of a snapshot for personal data, unless its load did that. Nothing is written
 * to the workbench. */
bool mask_snapshot_examine_rows(const Session *session, MaskSnapshot *snapshot, GError **error);

/* These return NULL if there is no such column. A dataset's is that of the latest snapshot that has
 * the name. */
MaskColumn *mask_snapshot_column(const MaskSnapshot *snapshot, const char *name);
MaskColumn *mask_dataset_column(const MaskDataset *dataset, const char *name);

/* Sets the last fields of the column, on the first call. Its foreign keys must be known by then. */
void mask_column_read_common(Sql *sql, MaskColumn *column);

static inline const char *mask_shown_name(const MaskColumn *column)
{
    return column->shown_name ? column->shown_name : column->name;
}

/* Whether a text contains a name as whole words. Both must be in the form of name_key. */
bool mask_text_mentions(const char *text, const char *key);
