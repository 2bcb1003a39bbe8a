/* A dataset's figures over all its loads. */
#pragma once

#include "session.h"
#include "snapshot.h"

typedef struct {
    char *column; /* NULL for the table's */
    char *figure;
    bool is_share;
    bool is_metric;
    double *values;     /* by load; NAN where it has none */
    bool has_temporals; /* dates or times, whose values count days */
    char **spellings;   /* by load, where the figure is stored as text or an integer; else NULL */
    bool *is_unusual;
} Series;

typedef struct {
    Rows *loads; /* of assay_snapshots, in order */
    GPtrArray *series;
} History;

/* Makes the profiles that any loads of the snapshot's dataset lack. */
bool history_provide_profiles(const Session *session, const Snapshot *snapshot, GError **error);

/* The figures of one column, or for NULL of the table and of every column. Unless `is_whole`, a
 * column has just a few. Missing profiles are made. */
History *history_load(const Session *session, const Snapshot *snapshot, const char *column,
                      bool is_whole, GError **error);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)
