/* Fills in a column's CastPlan, which tells the typed view how to convert raw text to values. */
#pragma once

#include "distinct.h"

/* Lists the raw texts that the view cannot convert by itself, with their values. The plan
 * must have its type and traits. */
void cast_plan_find_lookups(CastPlan *plan, const ParsedColumn *parsed);

/* Adds the lookups for text that is compared without regard to case. SQLite folds only ASCII, so
 * any other text is mapped to the most common raw text of its value. */
void cast_plan_find_case_lookups(CastPlan *plan, const Dictionary *dictionary,
                                 const CanonicalCodes *canonical);
