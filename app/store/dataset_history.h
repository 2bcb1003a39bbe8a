/* The statistics of a dataset over all of its snapshots, with the unusual values marked. */
#pragma once

#include "session.h"
#include "snapshot.h"

/* One statistic of one column. Its arrays have an item for each snapshot. */
typedef struct {
    char *column; /* NULL for a statistic of the table */
    char *statistic;
    bool is_fraction;   /* of the rows */
    bool is_metric;     /* a rule file defined it */
    bool has_temporals; /* its values are dates or times, counted in days */
    double *values;     /* NAN where the snapshot has none */
    char **texts;       /* the exact value, if it is stored as text or as an integer; or NULL */
    bool *is_unusual;
} HistorySeries;

typedef struct History {
    Rows *snapshots;   /* of assay_snapshots, by version */
    GPtrArray *series; /* of HistorySeries */
} History;

/* Makes the missing profiles of all snapshots of this snapshot's dataset. */
bool history_provide_profiles(const Session *session, const Snapshot *snapshot, GError **error);

/* Loads the statistics of one column or, for NULL, of the table and of every column. Unless
 * `wants_all`, each column has only a few. Missing profiles are made first. */
History *history_load(const Session *session, const Snapshot *snapshot, const char *column,
                      bool wants_all, GError **error);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)
