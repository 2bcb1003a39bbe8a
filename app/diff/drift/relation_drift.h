#pragma once

#include "change.h"
#include "portrait.h"

/* Adds the keys, dependencies and inclusions that were gained or lost, as far as both sides looked.
 */
void drift_of_relations(Judge *judge, const Portrait *before, const Portrait *after);
