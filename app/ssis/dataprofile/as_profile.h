/* Makes an imported snapshot's answers its profile, so that the usual views have them. */
#pragma once

#include "store/snapshot.h"

/* Once its columns and answers are stored, and those of all its inclusions' parents. */
void answers_adopt(Sql *sql, const Snapshot *snapshot, guint64 run);
