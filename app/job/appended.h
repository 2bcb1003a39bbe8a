/* Tells what has been appended to a dataset already, so that a rerun does not double its rows. */
#pragma once

#include "importers/input_table.h"
#include "plan.h"
#include "store/session.h"
#include "store/snapshot.h"

/* Whether `latest` has the rows of a source with this digest, filtered by the step's `where`. */
bool appended_has(Sql *sql, const Snapshot *latest, const Step *step, const char *digest);

/* Removes from an array of InputTable each file whose content `latest` has, and each that repeats
 * an earlier one in the array. `latest` is NULL before the first load. One file always stays, so
 * that the step has a source: if all are known, it is the last. */
void appended_skip_files(const Session *session, const Snapshot *latest, const Step *step,
                         const ReadOptions *reading, GPtrArray *files);
