/* A key, a dependency or an inclusion that the user names. */
#pragma once

#include "table_cache.h"

typedef struct {
    DiscoveryKind kind;
    TableCache *cache; /* the table, and then any parent */
    ColumnList *columns;
    ColumnList *others; /* the dependent, or the parent's columns; NULL for a key */
} Hypothesis;

/* Reads "a,b" for a key, "a,b:c" for a dependency, and "a,b:parent.x,y" for an inclusion, which may
 * leave out the parent's columns if they have the same names. "->" may stand for ":". */
Hypothesis *hypothesis_parse(const Session *session, const Snapshot *snapshot, DiscoveryKind kind,
                             const char *text, GError **error);
void hypothesis_free(Hypothesis *hypothesis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hypothesis, hypothesis_free)

/* Returns a workbench of its own that holds this one result, in the usual views. */
Workbench *hypothesis_test(const Hypothesis *hypothesis, GError **error);
