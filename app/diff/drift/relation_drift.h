/* Compares the keys, dependencies and foreign keys that discovery found in two snapshots. */
#pragma once

#include "base/cancel.h"
#include "divergence.h"

typedef enum {
    RELATION_KEY,
    RELATION_DEPENDENCY,
    RELATION_INCLUSION,
    RELATION_KINDS,
} RelationKind;

typedef struct {
    RelationKind kind;
    GStrv columns; /* those of an inclusion are in the order of the parent's */
    char *target;  /* the dependent column, or the parent with its columns. It is "" for a key. */
    char *parent;  /* the parent's dataset, or NULL */
    Proportion violations;
    bool is_notable; /* a key, an informative dependency or a likely foreign key */
    bool is_primary;
} Relation;

/* How far the search for one kind of relation went. */
typedef struct {
    bool was_made;
    double max_columns;
    double min_strength;
} RelationSearch;

/* What discovery looked for in one snapshot, and what it found. */
typedef struct {
    const Profile *profile; /* borrowed */
    RelationSearch searches[RELATION_KINDS];
    GArray *found; /* of Relation */
    GStrv parents; /* the parents of either snapshot's inclusions that this one's search covered */
} RelationSet;

RelationSet *relation_set_new(const Profile *profile);
void relation_set_free(RelationSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RelationSet, relation_set_free)

/* Adds the relations that were gained or lost. A relation counts as missing from a snapshot only if
 * that snapshot's search would have found it. */
void relation_drift_find(Drift *drift, const RelationSet *before, const RelationSet *after,
                         const CancelToken *cancel);
