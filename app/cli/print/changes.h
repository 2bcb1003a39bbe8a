/* The changes between two profiles, for the terminal. */
#pragma once

#include "diff/drift/change.h"
#include "store/session.h"
#include "store/snapshot.h"
#include "terminal.h"

/* A line that sums them up, and then each significant one, or with `shows_all` each. */
void changes_print(const Terminal *terminal, const char *title, const GPtrArray *changes,
                   bool shows_all);

/* One line on how a load compares with its baseline; nothing if it has none. */
bool changes_print_glance(const Terminal *terminal, const Session *session,
                          const Snapshot *snapshot, GError **error);
