/* Fixed lists of words, and the form in which words are looked up in them. */
#pragma once

#include "base/text.h"

/* A list is a string of lower-case ASCII words, with one space between them. */
bool word_list_has(const char *list, const char *word);

/* Searches a long list faster. Its words must be in alphabetical order, and a NUL must follow it.
 */
bool word_list_has_sorted(Text list, const char *word);

/* The words of a name as name_words gives them, but without accents: "Prénom" gives "prenom". */
GStrv word_list_split_name(const char *name);
