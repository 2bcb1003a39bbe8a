#pragma once

#include "change.h"
#include "portrait.h"

/* Matches the columns of two loads, and adds all that differs among and within them. */
void drift_of_columns(Judge *judge, const Portrait *before, const Portrait *after);
