/* Tells names of people and street addresses by their words, in English and the main European
 * languages. The lists hold common words only, so a column is judged by many of its values. */
#pragma once

#include "base/text.h"

typedef struct {
    bool is_known;      /* it has a common given name, or is a common surname */
    bool has_two_names; /* it is two or three capitalised words, and none is that of a firm or place
                         */
} NameLikeness;

NameLikeness name_likeness(Text text);

/* For a text with a digit in it, like "12 Elm Road" or "Hauptstr. 5". */
bool is_street_address(Text text);
