/* Pruning and dropping, in one transaction or, on a full disk, in as many as it takes. */
#pragma once

#include "session.h"

typedef enum {
    CLEAR_ROWS, /* the profile stays, and is made first if there is none */
    CLEAR_ALL,
} Extent;

/* Each of the loads has a snapshot's `id`. */
bool clearance_run(const Session *session, const Rows *loads, Extent extent, GError **error);
