/* Rows that must be typed before they are stored wait in a workbench of their own, the stage. */
#pragma once

#include "store/session.h"
#include "store/snapshot.h"

/* It has the profiles of the dataset's last loads, which settle what the new values leave open. */
Workbench *stage_open(const Session *session, const char *dataset, GError **error);
