/* Works out what the typed view must be told about a column. */
#pragma once

#include "reading.h"

void typing_describe(Typing *typing, const Reading *reading);
void typing_find_lookups(Typing *typing, const Reading *reading);
