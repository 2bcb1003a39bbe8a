/* Reads stored keys, dependencies and inclusions into the structs of assay.h. */
#pragma once

#include "operation.h"
#include "store/discoveries.h"

/* Owns the memory of all that it has read. */
typedef struct ConstraintReader ConstraintReader;

ConstraintReader *constraint_reader_new(Sql *sql);
void constraint_reader_free(ConstraintReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConstraintReader, constraint_reader_free)

/* Reads the kinds that `scope` finds, or for NULL all of them. Each constraint has one example of
 * its violations. Unless `lists_all`, only the best few are listed. */
AssayDiscoveries constraint_reader_read(ConstraintReader *reader, const Snapshot *snapshot,
                                        const DiscoveryScope *scope, bool lists_all);

/* Reads the best constraint of a kind with all of its stored violations. Returns NULL if there is
 * none. */
const AssayConstraint *constraint_reader_read_one(ConstraintReader *reader, guint64 snapshot_id,
                                                  DiscoveryKind kind);
