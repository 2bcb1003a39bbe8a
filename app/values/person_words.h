/* Tells names of people and street addresses by their words, in English and the main European
 * languages. The lists hold common words only, so a column is judged by many of its values. */
#pragma once

#include "word_list.h"

/* These lists are in alphabetical order. They are public so that a test can check that. */
extern const SortedWords PERSON_GIVEN_NAMES, PERSON_SURNAMES, PERSON_EXCLUDED_WORDS;

typedef struct {
    bool is_known;      /* it has a common given name, or is a common surname */
    bool has_two_names; /* it is two or three capitalised words, and none is a word for a firm or a
                           place */
} NameLikeness;

NameLikeness person_name_likeness(Text text);

/* Whether a text that has a digit is like "12 Elm Road" or "Hauptstr. 5". */
bool person_is_street_address(Text text);
