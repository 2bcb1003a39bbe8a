/* Gathers the evidence of personal data from a column's distinct spellings. */
#pragma once

#include "parsed_column.h"

/* `reading` is NULL for text. */
void personal_scan(PersonalEvidence *evidence, const Dictionary *dictionary,
                   const ParsedColumn *reading);
