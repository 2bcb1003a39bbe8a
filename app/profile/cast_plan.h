/* Works out what the typed view must be told about a column. */
#pragma once

#include "distinct.h"

void cast_plan_describe(CastPlan *typing, const ParsedColumn *reading);
void cast_plan_find_lookups(CastPlan *typing, const ParsedColumn *reading);

/* SQLite ignores case in ASCII alone. Any other spelling is looked up as its value's commonest. */
void cast_plan_find_case_lookups(CastPlan *typing, const Dictionary *dictionary,
                                 const CanonicalCodes *classes);
