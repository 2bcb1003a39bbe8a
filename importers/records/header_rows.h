/* Tells rows of names and of units from rows of data. */
#pragma once

#include "survey.h"

/* For the table's first row. It is a header unless it fits the types of its columns. */
bool header_rows_is_first(const Survey *survey, guint index);

/* For the row under a header. It is data unless there is good evidence that it is not. */
bool header_rows_is_second(const Survey *survey, guint index);
