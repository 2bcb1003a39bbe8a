/* Tells titles, comments and export details from the table below them. */
#pragma once

#include "survey.h"

/* The first of the survey's rows that belongs to the table. */
guint preamble_find_end(const Survey *survey);
