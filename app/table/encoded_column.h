/* One column of a profiled snapshot, back in memory: its spellings, what each of them means, and
 * its rows as codes. Whatever is asked about values is worked out once for each code. */
#pragma once

#include "profile/dictionary_builder.h"
#include "profile/distinct.h"

/* What the column's profile settled. */
typedef struct {
    Attempt attempt; /* without its tally */
    Comparison comparison;
    guint64 distinct_count;
} Meaning;

typedef struct {
    Tally tally;
    Codes codes;
    Meaning meaning;
    /* These are set by dictionary_interpret. */
    Classes classes;
    Codes class_codes; /* empty while each spelling is its own value */
    Reading *reading;  /* NULL for text */
    guint8 *misfits;   /* by code, whether it is one; NULL if none is */
} Dictionary;

/* Once, when the first three fields are filled. */
void dictionary_interpret(Dictionary *dictionary);

/* Moves it to files, as region_shelve does. */
void dictionary_shelve(Dictionary *dictionary);

void dictionary_free(Dictionary *dictionary);

static inline ValueType dictionary_type(const Dictionary *dictionary)
{
    return dictionary->meaning.attempt.widest;
}

/* A block with a zeroed item for each code. */
static inline void *dictionary_new_array(const Dictionary *dictionary, gsize item_size)
{
    return block_new(dictionary->tally.entries.budget, item_size * dictionary->tally.size);
}

static inline bool dictionary_is_null(const Dictionary *dictionary, guint32 code)
{
    return classes_get(&dictionary->classes, code) == NULL_CODE;
}

static inline bool dictionary_is_misfit(const Dictionary *dictionary, guint32 code)
{
    return dictionary->misfits && dictionary->misfits[code];
}

static inline bool dictionary_has_value(const Dictionary *dictionary, guint32 code)
{
    return !dictionary_is_null(dictionary, code) && !dictionary_is_misfit(dictionary, code);
}

/* The rows again, with one code for all the spellings of a value. */
static inline const Codes *dictionary_values(const Dictionary *dictionary)
{
    return dictionary->classes.map.data ? &dictionary->class_codes : &dictionary->codes;
}

/* Room for the text of one value at a time. */
typedef struct {
    Spelling spelling;
    GString *text;
} ValueRoom;

static inline void value_room_clear(ValueRoom *room)
{
    if (room->text)
        g_string_free(room->text, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValueRoom, value_room_clear)

/* Canonical text; for a misfit, its spelling. Start the room from {0}. */
Text dictionary_value(const Dictionary *dictionary, guint32 code, ValueRoom *room);

/* The value as a profile lists it, for a code that stands for one. Its bytes are NULL for a null.
 */
Text dictionary_listed(const Dictionary *dictionary, guint32 code, ValueRoom *room);

static inline Text dictionary_at(const Dictionary *dictionary, gsize row, ValueRoom *room)
{
    return dictionary_listed(dictionary, codes_get(dictionary_values(dictionary), row), room);
}

/* Orders two codes that have values. */
int dictionary_compare(const Dictionary *dictionary, guint32 a, guint32 b);

/* Maps each code to the code of its value in `common`, which other columns' values may share. A
 * date there equals its midnight, and a number the text that spells it plainly. */
void dictionary_translate(const Dictionary *dictionary, Tally *common, Comparison comparison,
                          Classes *translation);

/* The same, but it adds nothing: a value that `common` lacks gets NULL_CODE. */
void dictionary_look_up(const Dictionary *dictionary, const Tally *common, Comparison comparison,
                        Classes *translation);

/* Adds those same values to a counter, as a row for each code but null's. */
void dictionary_count_values(const Dictionary *dictionary, Counter *common, Comparison comparison);
