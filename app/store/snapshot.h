/* Datasets and their snapshots: finding them by name, and recording a new one. */
#pragma once

#include "importers/source.h"
#include "workbench.h"

/* In SQL on assay_snapshot: what a load has in common with those that add rows to it. */
#define LINEAGE "coalesce(lineage, digest, loaded_at)"

/* In SQL on assay_snapshot: it has not failed a check, and is not waiting for one. */
#define IS_GOOD "coalesce(standing, '') NOT IN ('undecided', 'failed')"

typedef struct {
    guint64 id;
    guint64 dataset_id;
    char *dataset;
    guint64 version;
    char *title;      /* like "orders@3" */
    char *rows_table; /* NULL without rows */
    char *digest;
    guint64 row_count;
    bool is_profiled;
    bool is_sample;
    bool is_imported; /* from the results of SSIS, so that any figure may be missing */
} Snapshot;

Snapshot *snapshot_copy(const Snapshot *snapshot);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* An empty array that owns its Snapshots. */
GPtrArray *snapshots_new(void);

/* A GEqualFunc. */
gboolean snapshots_share_dataset(const void *a, const void *b);

/* Like the next, returns NULL if there is none. */
Snapshot *snapshot_by_id(Sql *sql, guint64 id);
Snapshot *snapshot_latest(Sql *sql, const char *dataset);

/* Finds "orders", "orders@3", "orders@-1", "orders@baseline" or "orders@LABEL". */
Snapshot *snapshot_find(Sql *sql, const char *reference, GError **error);

/* What a snapshot is compared with: the last good one before it. A snapshot that repeats an
 * earlier one has that one's baseline, so that a second try gives the verdict of the first. NULL,
 * or the id 0, if there is none. */
Snapshot *snapshot_baseline(Sql *sql, const Snapshot *snapshot);
guint64 snapshot_baseline_id(Sql *sql, guint64 id);

/* The same, but 0 for a copy of a first load that passed its check without a baseline. A diff needs
 * something to compare with, and so takes the earlier copy. A rule does not. */
guint64 snapshot_baseline_id_for_rules(Sql *sql, guint64 id);

/* Whether it has the content of the snapshot just before it, and that one is not accepted. */
bool snapshot_repeats_previous(Sql *sql, const Snapshot *snapshot);

/* The dataset's latest snapshot at the time when this content was first tried, good or not; or
 * NULL. */
Snapshot *snapshot_before_first_try(Sql *sql, const Snapshot *snapshot);

/* The dataset's last good snapshot, which is the baseline of a load that is yet to come. */
Snapshot *snapshot_next_baseline(Sql *sql, const char *dataset);

/* Fails, saying why, if it has no rows. */
bool snapshot_check_rows(const Snapshot *snapshot, GError **error);

/* Fails, saying why, if it is a sample. */
bool snapshot_check_whole(const Snapshot *snapshot, GError **error);

/* How a load stands with the checks. The first two keep it from being a baseline. */
typedef enum {
    CHECK_STATUS_UNDECIDED, /* a check that is meant for it has not finished */
    CHECK_STATUS_FAILED,    /* which only acceptance changes */
    CHECK_STATUS_PASSED,
    CHECK_STATUS_ACCEPTED,
} CheckStatus;

extern const char *const CHECK_STATUS_NAMES[];

void snapshot_set_check_status(Sql *sql, guint64 id, CheckStatus standing);
bool snapshot_has_check_status(Sql *sql, const Snapshot *snapshot, CheckStatus standing);

/* For this connection, makes snapshot_find refuse the dataset. */
void dataset_mark_stale(Sql *sql, const char *dataset);

/* Whether the name before any "@" is a dataset's. */
bool snapshot_names_dataset(Sql *sql, const char *reference);
GStrv dataset_names(Sql *sql);

/* Each as name=value. */
GStrv snapshot_options(Sql *sql, const Snapshot *snapshot);
void snapshot_set_options(Sql *sql, const Snapshot *snapshot, const char *const *options);

/* A row for each column, in order: id, name, convention, declared_type, collation. */
Rows *snapshot_columns(Sql *sql, const Snapshot *snapshot);
GStrv snapshot_column_names(Sql *sql, const Snapshot *snapshot);

/* The index of the column with this name, or -1. */
int snapshot_find_column(Sql *sql, const Snapshot *snapshot, const char *name, GError **error);

/* The same, as guint, for one name or several with commas between them. None may come twice. */
GArray *snapshot_find_columns(Sql *sql, const Snapshot *snapshot, const char *list, GError **error);

/* Moves the first Snapshot of each dataset to a new array, which borrows them too. */
GPtrArray *snapshots_take_round(GPtrArray *waiting);

/* Of an array of Snapshot. */
GStrv snapshot_titles(const GPtrArray *snapshots);
char *snapshot_ids(const GPtrArray *snapshots); /* with commas between them */

/* Records the dataset's next version, with its columns and as yet no rows. Fails if another
 * program's table, view or index has the name. */
Snapshot *snapshot_create(Sql *sql, const char *dataset, const char *label, const char *source,
                          const char *const *columns, bool keeps_rows);

void snapshot_declare_column(Sql *sql, const Snapshot *snapshot, guint column,
                             const Declaration *declaration);
void snapshot_add_skipped(Sql *sql, const Snapshot *snapshot, const char *file,
                          const Skipped *line);
/* `parent` is the dataset of a foreign key's table. */
void snapshot_add_declared_key(Sql *sql, const Snapshot *snapshot, const DeclaredKey *key,
                               const char *parent);
void snapshot_add_null_marker(Sql *sql, const Snapshot *snapshot, guint column,
                              const char *spelling, guint64 count);

/* Records what is known once all is read. */
void snapshot_complete(Sql *sql, Snapshot *snapshot, guint64 row_count, guint64 short_row_count,
                       const char *layout, const char *digest);
