/* What changed from one profile to another, and whether it matters. */
#pragma once

#include "change.h"
#include "portrait.h"

/* Returns the Changes, the biggest first. */
GPtrArray *drift_between(const Portrait *before, const Portrait *after, const DriftLimits *limits,
                         const CancelToken *cancel);
