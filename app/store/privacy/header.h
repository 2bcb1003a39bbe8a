/* A reader takes the first row for a header unless it looks like data. So the names of a file's
 * columns may really be its first record. This module finds the names that an output must not
 * show. */
#pragma once

#include "mask_dataset.h"

/* Sets is_name_hidden on each field whose name may be data. */
void header_judge(Sql *sql, MaskDataset *dataset);

/* Gives the columns of those fields names like column_3. */
void header_rename(MaskDataset *dataset);

/* Whether the text has one of the names that were replaced. */
bool header_is_quoted(const MaskDataset *dataset, Text text);

/* Judges one name by its words alone, for a column that is no longer in the workbench. */
bool header_reads_as_name(const char *name);
