/* Works out what the typed view must be told about a column. */
#pragma once

#include "distinct.h"

void typing_describe(Typing *typing, const Reading *reading);
void typing_find_lookups(Typing *typing, const Reading *reading);

/* SQLite ignores case in ASCII alone. Any other spelling is looked up as its value's commonest. */
void typing_find_case_lookups(Typing *typing, const Tally *tally, const Classes *classes);
