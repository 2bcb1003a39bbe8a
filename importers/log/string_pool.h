/* The texts of a log, each kept once and known by a number. */
#pragma once

#include "base/cell.h"

/* Counts from 1. No text at all, or the empty one, is 0. */
typedef guint32 Word;

typedef struct Words Words;

Words *words_new(void);
void words_free(Words *words);

Word words_add(Words *words, Text text);

/* The same, but every spelling of a GUID is one word, in lower case and without braces. */
Word words_add_id(Words *words, Text text);

/* All words are below this. */
Word words_limit(const Words *words);

/* It lasts as long as the words do. Word 0 is a null. */
Cell words_cell(const Words *words, Word word);

static inline Text words_text(const Words *words, Word word)
{
    return cell_text(words_cell(words, word));
}
