/* Fixed lists of words, and the form in which words are looked up in them. */
#pragma once

#include "base/text.h"

/* A list is a string of lower-case ASCII words, with one space between them. */
bool word_list_has(const char *list, const char *word);

typedef char ShortWord[16];

/* A long list that is searched often. Its words must be in alphabetical order. */
typedef struct {
    const ShortWord *words;
    gsize count;
} SortedWords;

bool word_list_has_sorted(SortedWords list, const char *word);

/* The words of a name as name_words gives them, but without accents: "Prénom" gives "prenom". */
GStrv word_list_split_name(const char *name);
