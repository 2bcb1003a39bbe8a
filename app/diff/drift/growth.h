/* Ids and dates move on as time does, by appending or in a window of their own. That is no drift.
 */
#pragma once

#include "portrait.h"

enum {
    MIN_FOR_A_KEY = 20
};

bool is_unique_by_design(const ColumnPortrait *column);

/* For two loads of a column whose types are alike. */
bool has_advanced(const ColumnPortrait *before, const ColumnPortrait *after);
