/* A value's shape: its text with each digit as 9, each capital as A and each other letter as a.
 * Coarser levels join these classes and drop their repeats. A shape can be taken for a value again,
 * and at a coarser level then gives what the value would. */
#pragma once

#include "base/text.h"

typedef enum {
    SHAPE_EXACT,        /* [A-Z]{2}-\d{4} */
    SHAPE_RUNS,         /* [A-Z]+-\d+ */
    SHAPE_LETTERS,      /* [A-Za-z]+-\d+ */
    SHAPE_ALPHANUMERIC, /* [A-Za-z0-9]+-[A-Za-z0-9]+ */
    SHAPE_WORDS,        /* spaces join in too */
    SHAPE_LEVELS,
} ShapeLevel;

/* In a value, this character plus a tag's index stands for a term that has the tag. */
#define FIRST_TAG_CHARACTER 0xF0000

/* For expressions in the manner of SSIS, which are .NET's. */
typedef struct {
    bool ignores_case;
    const char *joiners;   /* the ASCII punctuation that is part of a token */
    const GPtrArray *tags; /* their names */
} Vocabulary;

typedef struct {
    const Vocabulary *vocabulary; /* NULL for PCRE */
    ShapeLevel level;
    guchar symbols[256];     /* what each byte becomes */
    guint32 letter_kinds;    /* a bit for each GUnicodeType of letter met beyond ASCII */
    guchar stand_ins[0x800]; /* for two-byte characters, once they have been met as letters */
} Shaper;

/* Start from {vocabulary}, and keep one shaper through all levels. */
void shaper_set_level(Shaper *shaper, ShapeLevel level);

/* A Respeller. Fails for a shape too long to be worth reading. */
bool shaper_append_shape(GString *out, Text text, guint32 code, void *shaper);

/* An expression that matches exactly the values of this shape. */
char *shaper_regex(const Shaper *shaper, Text shape);

/* One that matches this value alone. */
char *shaper_literal(const Shaper *shaper, Text value);

/* The coarsest pattern of all: any run of the characters whose bytes are marked in `seen`. */
char *shaper_alphabet(const Shaper *shaper, const bool seen[256], bool allows_empty);
