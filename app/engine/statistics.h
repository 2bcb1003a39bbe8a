/* Percentiles, outliers, sum and moments of the values on a line. */
#pragma once

#include "line.h"

/* The line must hold at least one number or moment. */
Statistics *statistics_measure(const Line *line);
