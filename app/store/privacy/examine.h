/* Searches for personal data in columns that were stored without a verdict: those of an earlier
 * release, and those imported from SSIS. Nothing is written to the workbench. */
#pragma once

#include "mask.h"

/* Judges by the values that the profile holds. */
void examine_stored_values(Mask *mask, MaskSnapshot *load);

/* Judges by all rows, as loading now does. */
bool examine_rows(Mask *mask, MaskSnapshot *load, GError **error);
