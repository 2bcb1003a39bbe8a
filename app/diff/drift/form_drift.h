#pragma once

#include "change.h"
#include "portrait.h"

/* Adds what differs in how a column is spelled: its patterns, its lengths and its case. */
void drift_of_form(Judge *judge, const ColumnPortrait *before, const ColumnPortrait *after);
