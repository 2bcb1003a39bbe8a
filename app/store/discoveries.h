/* Stores keys, dependencies and inclusions, with their violations. */
#pragma once

#include "discover/reference.h"
#include "discover/score.h"
#include "snapshot.h"
#include "table/encoded_column.h"

typedef enum {
    DISCOVER_KEYS,
    DISCOVER_DEPENDENCIES,
    DISCOVER_INCLUSIONS,
    DISCOVERY_KIND_COUNT,
} DiscoveryKind;

/* Indexed by the above, and ended by NULL. */
extern const char *const DISCOVERY_KIND_NAMES[];

typedef struct {
    guint max_columns; /* G_MAXUINT for all */
    double strength;
    bool finds[DISCOVERY_KIND_COUNT];
} DiscoveryScope;

#define DEFAULT_DISCOVERY_SCOPE ((DiscoveryScope){2, 0.95, {true, true, true}})

/* Where one snapshot's results go. */
typedef struct {
    Sql *sql;
    guint64 snapshot_id;
    const TableFacts *facts;
    EncodedColumn *const
        *encoded_columns; /* by column; those that violations are about must be there */
} DiscoveryWriter;

/* A number that no search has had. */
guint64 discoveries_next_run(Sql *sql);
void discoveries_note_search(const DiscoveryWriter *writer, DiscoveryKind kind,
                             const DiscoveryScope *scope, guint64 run, bool is_complete);

/* These take arrays of Ranked, and replace the snapshot's earlier results of their kind. */
void discoveries_store_keys(const DiscoveryWriter *writer, const GArray *keys);
void discoveries_store_dependencies(const DiscoveryWriter *writer, const GArray *dependencies);

/* Removes the inclusions from any of these snapshots into the dataset of any. */
void discoveries_forget_inclusions(Sql *sql, const GPtrArray *snapshots);

typedef struct {
    guint64 parent_version;
    double score;
    bool is_likely;
    const GArray *orphans; /* of Violation; may be NULL */
} InclusionVerdict;

void discoveries_add_inclusion(const DiscoveryWriter *writer, const Inclusion *inclusion,
                               InclusionVerdict verdict);

/* Removes all that was discovered in a snapshot, and the inclusions onto it. */
void discoveries_forget(Sql *sql, guint64 snapshot_id);
