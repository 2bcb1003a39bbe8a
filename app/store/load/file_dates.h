/* Dates in the names of files, as in "orders_2027-01-02" or "orders-31.12.2026 0630". They label
 * snapshots, and put a folder's files in order. */
#pragma once

#include "importers/input_table.h"
#include "profile/profile.h"

/* Cuts a date off the end of a file's stem, and returns it with any time. Returns NULL if the stem
 * does not end in a date. */
char *file_dates_take(char *stem);

/* Whether both labels are such dates, and the first is the earlier in either date order. */
bool file_dates_precede(const char *label, const char *other);

/* Takes items that are sorted by name, and sorts those whose dates end with the year by date.
 * Returns false, and moves nothing, if the order depends on whether the day or the month comes
 * first and `stated` does not say. */
bool file_dates_sort(InputTable **items, guint count, ValueFormat stated);

/* Whether two sources are deliveries of the same extract. That is so if their paths differ only in
 * dates and extensions, like "in/2027-01-02/sales.csv" and "in/2027-01-03/sales.csv.gz", or if one
 * is the folder of the other. "eu/sales.csv" and "us/sales.csv" are different extracts. */
bool file_dates_same_extract(const char *source, const char *other);
