/* Fixed lists of words, and the form in which words are looked up in them. */
#pragma once

#include "base/text.h"

/* Start from {.words = ...}, as a static. Its index is built on first use, from any thread. */
typedef struct {
    const char *words; /* in lower-case ASCII, with one space between them */
    GHashTable *index;
} WordList;

bool word_list_has(WordList *list, const char *word);

/* The words of a name as name_words gives them, but without accents: "Prénom" gives "prenom". */
GStrv plain_words(const char *name);
