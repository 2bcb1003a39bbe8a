/* Decides how much of each column an output may show. docs/privacy.md gives the rules.
 *
 * A column is personal for all loads of its dataset. That spreads along foreign keys, renamings and
 * derived loads, so a Mask reads each dataset that is asked about, and those that it is linked to.
 * Errors stick to the workbench's Sql. */
#pragma once

#include "store/session.h"
#include "store/snapshot.h"
#include "values/personal_column.h"

enum {
    MIN_COMMON_ROWS = 5 /* a value that fewer rows have is rare */
};

/* From the most to the least. */
typedef enum {
    SHOWN_ALL,
    SHOWN_STATISTICS, /* of a measure; and its common values */
    SHOWN_COMMON,     /* values */
    SHOWN_NONE,
} Shown;

typedef struct MaskDataset MaskDataset;
typedef struct MaskSnapshot MaskSnapshot;
typedef struct MaskColumn MaskColumn;

/* The columns of one name in all loads of a dataset. */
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

struct MaskColumn {
    guint64 id;
    guint position; /* from 1 */
    char *name;
    char *shown_name; /* NULL if that is its name */
    MaskSnapshot *load;
    MaskField *field;
    ValueType type;
    bool is_examined; /* all its values were searched for personal data */
    bool is_unique;   /* nearly */
    bool is_like_id;  /* by its numbers alone */
    bool has_misfits;
    guint max_length;
    double filled;      /* rows that are not null; NAN without a profile */
    double least, most; /* NAN unless it holds numbers */
    /* These three are filled on first use. */
    GHashTable *common; /* its values and misfits that are not rare */
    bool has_rare;
    bool is_measure;
};

struct MaskSnapshot {
    guint64 id;
    MaskDataset *dataset;
    GPtrArray *columns; /* of MaskColumn, in order */
    GHashTable *by_key; /* the same */
    char *query;        /* that it was derived by; or NULL */
    guint64 row_count;
    TableSubject subject;
    bool may_have_guessed_header;
    bool has_several_files;
    bool hides_names;
};

struct MaskDataset {
    guint64 id;
    char *name;
    GPtrArray *loads;     /* of MaskSnapshot, the earliest first */
    GHashTable *fields;   /* of MaskField, by key */
    bool is_about_people; /* it has a personal column */
    bool hides_values;    /* of some column */
    bool hides_names;
};

typedef struct Links Links;

typedef struct {
    const Session *session;
    Sql *sql;
    bool shows_personal;  /* by --show-personal: it knows what is personal, and hides nothing */
    GHashTable *datasets; /* those that were read, by id, like the next two */
    GHashTable *loads;
    GHashTable *columns;
    GHashTable *dataset_ids; /* of all in the workbench, by name_key */
    GPtrArray *unlinked;     /* datasets whose links are yet to be followed */
    Links *links;
    GStringChunk *texts;
    bool has_read_all;
} Mask;

Mask *mask_new(const Session *session, bool shows_personal);
void mask_free(Mask *mask);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mask, mask_free)

/* Reads the datasets of these loads. `snapshot_ids` has commas between them; NULL stands for all.
 */
void mask_read_snapshots(Mask *mask, const char *snapshot_ids);

/* Searches the rows of those loads that an earlier release stored, which did not search them. */
bool mask_examine_rows(Mask *mask, const char *snapshot_ids, GError **error);

/* These read the dataset if need be, and return NULL if there is none. */
MaskSnapshot *mask_snapshot(Mask *mask, guint64 snapshot_id);
MaskDataset *mask_dataset(Mask *mask, const char *name);

/* NULL if it has no such column. For a dataset, that of the latest load which has one. */
MaskColumn *mask_snapshot_column(const MaskSnapshot *load, const char *name);
MaskColumn *mask_dataset_column(const MaskDataset *dataset, const char *name);

Shown mask_shown(Mask *mask, MaskColumn *column);

/* Whether at least MIN_COMMON_ROWS rows are known to have the value. */
bool mask_is_common(Mask *mask, MaskColumn *column, Text value);

/* Whether any dataset of the workbench has values or names to hide. */
bool mask_hides_anything(Mask *mask);

static inline bool mask_hides_in(const Mask *mask, const MaskDataset *dataset)
{
    return !mask->shows_personal && (dataset->hides_values || dataset->hides_names);
}

static inline const char *mask_shown_name(const MaskColumn *column)
{
    return column->shown_name ? column->shown_name : column->name;
}

/* For the files beside this one. */

/* Reads the dataset, but leaves its links for later. */
MaskDataset *mask_read_dataset(Mask *mask, const char *name);

/* Whether the text has the key as whole words. Both are in the form of name_key. */
bool text_mentions(const char *text, const char *key);
