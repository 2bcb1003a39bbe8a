/* Whether two sources are deliveries of the same extract, judged by their paths. */
#pragma once

#include <stdbool.h>

/* Dates in a path and the file's extensions do not count. So "in/2027-01-02/sales.csv" and
 * "in/2027-01-03/sales.csv.gz" are from one place, but "eu/sales.csv" and "us/sales.csv" are not. A
 * folder and a file in it are from one place too. */
bool place_is_same(const char *source, const char *other);
