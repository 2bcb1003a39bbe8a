/* One column of a profiled snapshot, back in memory: its spellings, what each of them means, and
 * its rows as codes. Whatever is asked about values is worked out once for each code. */
#pragma once

#include "profile/dictionary_builder.h"
#include "profile/distinct.h"

/* What the column's profile settled. */
typedef struct {
    ParseSpec spec; /* without its tally */
    Comparison comparison;
    guint64 distinct_count;
} ColumnType;

typedef struct {
    Dictionary dictionary;
    Codes codes;
    ColumnType column_type;
    /* These are set by encoded_column_interpret. */
    CanonicalCodes classes;
    Codes class_codes;     /* empty while each spelling is its own value */
    ParsedColumn *reading; /* NULL for text */
    guint8 *misfits;       /* by code, whether it is one; NULL if none is */
} EncodedColumn;

/* Once, when the first three fields are filled. */
void encoded_column_interpret(EncodedColumn *encoded);

/* Moves it to files, as buffer_spill does. */
void encoded_column_spill(EncodedColumn *encoded);

void encoded_column_free(EncodedColumn *encoded);

static inline ValueType encoded_column_type(const EncodedColumn *encoded)
{
    return encoded->column_type.spec.widest;
}

/* A block with a zeroed item for each code. */
static inline void *encoded_column_new_array(const EncodedColumn *encoded, gsize item_size)
{
    return array_new(encoded->dictionary.entries.budget, item_size * encoded->dictionary.size);
}

static inline bool encoded_column_is_null(const EncodedColumn *encoded, guint32 code)
{
    return canonical_code(&encoded->classes, code) == NULL_CODE;
}

static inline bool encoded_column_is_invalid(const EncodedColumn *encoded, guint32 code)
{
    return encoded->misfits && encoded->misfits[code];
}

static inline bool encoded_column_has_value(const EncodedColumn *encoded, guint32 code)
{
    return !encoded_column_is_null(encoded, code) && !encoded_column_is_invalid(encoded, code);
}

/* The rows again, with one code for all the spellings of a value. */
static inline const Codes *encoded_column_values(const EncodedColumn *encoded)
{
    return encoded->classes.map.data ? &encoded->class_codes : &encoded->codes;
}

/* Room for the text of one value at a time. */
typedef struct {
    RawText spelling;
    GString *text;
} ValueScratch;

static inline void value_scratch_clear(ValueScratch *room)
{
    if (room->text)
        g_string_free(room->text, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValueScratch, value_scratch_clear)

/* Canonical text; for a misfit, its spelling. Start the room from {0}. */
Text encoded_column_value(const EncodedColumn *encoded, guint32 code, ValueScratch *room);

/* The value as a profile lists it, for a code that stands for one. Its bytes are NULL for a null.
 */
Text encoded_column_listed(const EncodedColumn *encoded, guint32 code, ValueScratch *room);

static inline Text encoded_column_at(const EncodedColumn *encoded, gsize row, ValueScratch *room)
{
    return encoded_column_listed(encoded, codes_get(encoded_column_values(encoded), row), room);
}

/* Orders two codes that have values. */
int encoded_column_compare(const EncodedColumn *encoded, guint32 a, guint32 b);

/* Maps each code to the code of its value in `common`, which other columns' values may share. A
 * date there equals its midnight, and a number the text that spells it plainly. */
void encoded_column_translate(const EncodedColumn *encoded, Dictionary *common,
                              Comparison comparison, CanonicalCodes *translation);

/* The same, but it adds nothing: a value that `common` lacks gets NULL_CODE. */
void encoded_column_look_up(const EncodedColumn *encoded, const Dictionary *common,
                            Comparison comparison, CanonicalCodes *translation);

/* Adds those same values to a counter, as a row for each code but null's. */
void encoded_column_count_values(const EncodedColumn *encoded, DictionaryBuilder *common,
                                 Comparison comparison);
