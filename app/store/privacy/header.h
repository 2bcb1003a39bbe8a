/* A reader takes the first row for a header unless it looks like data, so the names of a file's
 * columns may be its first record. This finds the names that must not be passed on. */
#pragma once

#include "mask.h"

/* Marks the fields whose names nothing shows to be names. */
void header_judge(Mask *mask, MaskDataset *dataset);

/* Gives those columns names like column_3. */
void header_rename(MaskDataset *dataset);

/* Whether the text has one of the names that were replaced. */
bool header_is_quoted(const MaskDataset *dataset, Text text);

/* Judges one name by its words alone, for a column that is no longer in the workbench. */
bool header_reads_as_name(const char *name);
