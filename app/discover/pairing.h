/* What the two halves of the search for inclusions share: that of single columns, and then that of
 * composite keys. */
#pragma once

#include "base/row_set.h"
#include "store/table_cache.h"
#include "value_index.h"

/* A column that is a key, or part of one, and that some other column might lie in. */
typedef struct {
    const CachedTable *table;
    guint column;
    bool is_key;
    GArray *children; /* of Child, by table: those that do lie in it, or are named after it */
} Member;

typedef struct {
    const CachedTable *table;
    guint column;
    bool is_named;
} Child;

/* One that was found, and is yet to be judged among its rivals. */
typedef struct {
    Inclusion inclusion; /* which owns its lists */
    const CachedTable *child;
    const CachedTable *parent;
    GArray *orphans; /* of Violation; NULL if there are none */
} Found;

/* The search among the pairs of tables that are compared in one way. */
typedef struct {
    TableCache *cache;
    double strength;
    Comparison comparison;
    ValueIndex *index;
    GArray *members; /* of Member, by their numbers in the index */
    GArray *found;   /* of Found */
} Pairing;

/* Copies the lists, and puts them in the order of the child's columns. `orphans` may be NULL. */
Found found_new(const CachedTable *child, const ColumnList *columns, const CachedTable *parent,
                const ColumnList *parent_columns, guint64 checked_count, const RowSet *orphans,
                double coverage);
void found_clear(void *item);

bool pairing_find_singles(Pairing *pairing, GError **error);
bool pairing_find_composites(Pairing *pairing, bool *is_complete, GError **error);
