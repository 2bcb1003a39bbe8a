/* The types that a column can have, and the spellings of the simple ones. */
#pragma once

#include "base/text.h"

typedef enum {
    TYPE_EMPTY,
    TYPE_INTEGER,
    TYPE_DECIMAL,
    TYPE_FLOAT,
    TYPE_BOOLEAN,
    TYPE_DATE,
    TYPE_DATETIME,
    TYPE_TIME,
    TYPE_UUID,
    TYPE_BINARY,
    TYPE_TEXT,
} ValueType;

/* When two values are equal. All but the first two are about text, and may be combined. */
typedef enum {
    COMPARE_VALUE = 0,
    COMPARE_TEXT = 1,
    COMPARE_IGNORE_CASE = 2,
    COMPARE_IGNORE_PADDING = 4, /* spaces at the end */
    /* Only an SSIS request asks for these, so no stored column has them. */
    COMPARE_IGNORE_ACCENTS = 8,
    COMPARE_IGNORE_KANA = 16,
    COMPARE_IGNORE_WIDTH = 32,
} Comparison;

#define COMPARE_LIKE_A_SERVER (COMPARE_IGNORE_CASE | COMPARE_IGNORE_PADDING)
#define COMPARE_IGNORE_VARIANTS                                                                    \
    (COMPARE_IGNORE_ACCENTS | COMPARE_IGNORE_KANA | COMPARE_IGNORE_WIDTH)
#define COMPARE_LOOSELY (COMPARE_LIKE_A_SERVER | COMPARE_IGNORE_VARIANTS)

/* For the values of two columns: the more lenient of their own. */
static inline Comparison comparison_between(Comparison a, Comparison b)
{
    return (a | b) & COMPARE_LOOSELY ? (a | b) & COMPARE_LOOSELY : MIN(a, b);
}

/* Appends the form in which text that is equal has the same bytes. */
void comparison_append_form(GString *out, Comparison comparison, Text text);

/* Indexed by the enums above, and ended by NULL. */
extern const char *const TYPE_NAMES[];
extern const char *const COMPARISON_NAMES[]; /* the ones that a user can choose */
extern const char *const EQUALITY_NAMES[];   /* all that a column can have */

static inline bool type_is_number(ValueType type)
{
    return type >= TYPE_INTEGER && type <= TYPE_FLOAT;
}

static inline bool type_has_case(ValueType type)
{
    return type == TYPE_TEXT || type == TYPE_UUID || type == TYPE_BOOLEAN;
}

static inline bool type_is_temporal(ValueType type)
{
    return type >= TYPE_DATE && type <= TYPE_TIME;
}

/* Whether its values have a place on a number line. */
static inline bool type_is_ordered(ValueType type)
{
    return type >= TYPE_INTEGER && type <= TYPE_TIME;
}

/* How a boolean was written. */
typedef enum {
    BOOLEAN_WORD = 1 << 0, /* true, false, yes, no */
    BOOLEAN_T_F = 1 << 1,
    BOOLEAN_Y_N = 1 << 2,
    BOOLEAN_DIGIT = 1 << 3,
} BooleanTraits;

/* Returns 0 for text that is no boolean. */
BooleanTraits boolean_parse(Text text, bool *value);

/* How a UUID, or a binary value spelled 0x..., was written. */
typedef enum {
    HEX_IS_VALID = 1 << 0,
    HEX_HAS_LOWER = 1 << 1,
    HEX_HAS_UPPER = 1 << 2,
    HEX_IS_WRAPPED = 1 << 3, /* in braces or spaces */
} HexTraits;

/* Return 0 for text that is no such value. */
HexTraits uuid_parse(Text text);
HexTraits binary_parse(Text text);

/* For text that parses. UUIDs come in lower case, and binary values in upper. */
void uuid_append_canonical(GString *out, Text text);
void binary_append_canonical(GString *out, Text text);

/* Whether the text stands for a missing value among numbers, dates or booleans: NA, #N/A, -. */
bool is_placeholder(Text text);

/* Whether it is a word or a bound in the place of such a value: unknown, #REF!, <0.5. */
bool stands_in_for_value(Text text);

/* The narrowest type that one value could have, under either decimal mark and day order. */
ValueType type_of_value(Text text);
