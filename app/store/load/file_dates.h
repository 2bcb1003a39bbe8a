/* The dates that end the names of files, as in "orders_2027-01-02" or "orders-31.12.2026 0630". */
#pragma once

#include "importers/catalog.h"
#include "profile/profile.h"

/* Cuts such a date off the stem, and returns it with any time; or NULL. */
char *dating_take(char *stem);

/* Whether both labels are such dates, and the first is the earlier however they are read. */
bool dating_precedes(const char *label, const char *other);

/* Items that are in the order of their names get that of their dates, where the year comes last.
 * False, with nothing moved, if that needs a day order which neither the names nor `stated` give.
 */
bool dating_sort(Item **items, guint count, ValueFormat stated);
