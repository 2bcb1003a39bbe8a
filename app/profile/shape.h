/* The shape of a value is its text with each digit as 9, each capital as A and each other letter as
 * a. So AB-12x has the shape AA-99a.
 *
 * Coarser levels merge these classes and drop their repeats. The coarser shape of a shape equals
 * the coarser shape of its value. */
#pragma once

#include "base/text.h"

typedef enum {
    SHAPE_EXACT,        /* [A-Z]{2}-\d{4} */
    SHAPE_RUNS,         /* [A-Z]+-\d+ */
    SHAPE_LETTERS,      /* [A-Za-z]+-\d+ */
    SHAPE_ALPHANUMERIC, /* [A-Za-z0-9]+-[A-Za-z0-9]+ */
    SHAPE_WORDS,        /* [A-Za-z0-9 ]+-[A-Za-z0-9 ]+ */
    SHAPE_LEVELS,
} ShapeLevel;

/* In a value, this character plus a tag's index stands for a term that has the tag. */
#define FIRST_TAG_CHARACTER 0xF0000

/* Makes the expressions like those of SSIS, in the syntax of .NET. */
typedef struct {
    bool ignores_case;
    const char *joiners;   /* the ASCII punctuation that is part of a token */
    const GPtrArray *tags; /* the names of the tags */
} Vocabulary;

typedef struct {
    const Vocabulary *vocabulary; /* NULL for PCRE */
    ShapeLevel level;
    guchar symbols[256];     /* what each byte becomes */
    guint32 letter_kinds;    /* a bit for each GUnicodeType of the non-ASCII letters so far */
    guchar stand_ins[0x800]; /* caches the ASCII letter that stands for a two-byte letter */
} Shaper;

/* Start from {vocabulary}, and keep one shaper through all levels. */
void shaper_set_level(Shaper *shaper, ShapeLevel level);

/* A Normalizer that appends the shape. Returns false for a shape too long to be worth reading. */
bool shaper_append_shape(GString *out, Text text, guint32 code, void *shaper);

/* Returns an expression that matches exactly the values of this shape. */
char *shaper_regex(const Shaper *shaper, Text shape);

/* Returns an expression that matches only this value. */
char *shaper_literal(const Shaper *shaper, Text value);

/* Returns the coarsest pattern, which matches any run of the bytes that are marked in `seen`. */
char *shaper_alphabet(const Shaper *shaper, const bool seen[256], bool allows_empty);
