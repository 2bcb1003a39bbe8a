/* Gathers the evidence of personal data from a column's distinct spellings. */
#pragma once

#include "reading.h"

/* `reading` is NULL for text. */
void personal_scan(PersonalEvidence *evidence, const Tally *tally, const Reading *reading);
