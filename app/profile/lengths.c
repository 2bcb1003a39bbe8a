#include "lengths.h"

#include "values/mojibake.h"

enum {
    COMMON_LENGTHS = 256
};

/* Rows by length. */
typedef struct {
    guint64 common[COMMON_LENGTHS];
    GHashTable *rare;
} Ruler;

static inline void ruler_add(Ruler *ruler, gsize length, guint32 rows)
{
    if (length < COMMON_LENGTHS) {
        ruler->common[length] += rows;
    } else if (rows) {
        void *key = GSIZE_TO_POINTER(length);
        gsize before = GPOINTER_TO_SIZE(g_hash_table_lookup(ruler->rare, key));
        g_hash_table_insert(ruler->rare, key, GSIZE_TO_POINTER(before + rows));
    }
}

static void ruler_finish(Ruler *ruler, GArray *lengths)
{
    for (gsize length = 0; length < COMMON_LENGTHS; length++)
        if (ruler->common[length])
            g_array_append_vals(lengths, &(LengthCount){length, ruler->common[length]}, 1);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, ruler->rare);
    for (void *length = NULL, *rows = NULL; g_hash_table_iter_next(&iterator, &length, &rows);) {
        LengthCount item = {GPOINTER_TO_SIZE(length), GPOINTER_TO_SIZE(rows)};
        g_array_append_val(lengths, item);
    }
    g_hash_table_unref(ruler->rare);
    g_array_sort(lengths, profile_compare_lengths);
}

static gsize count_utf16_units(Text text)
{
    gsize units = 0;
    for (gsize i = 0; i < text.length; i++)
        units += (((guchar)text.bytes[i] & 0xC0) != 0x80) + ((guchar)text.bytes[i] >= 0xF0);
    return units;
}

static void count_spaces(ColumnProfile *profile, Text text, guint32 rows)
{
    if (text.length && g_ascii_isgraph(*text.bytes) && g_ascii_isgraph(text_end(text)[-1]))
        return;
    gsize trimmed = text_trim(text).length;
    if (!text.length)
        profile->empty_count += rows;
    else if (!trimmed)
        profile->blank_count += rows;
    else if (trimmed < text.length)
        profile->padded_count += rows;
}

/* The first two letters tell, and spare a look at all the others. */
static inline void count_case(ColumnProfile *profile, Text text, guint32 rows)
{
    bool has_capital = false;
    for (const char *at = text.bytes; at < text_end(text); at = g_utf8_next_char(at)) {
        gunichar c = (guchar)*at < 0x80 ? 0 : g_utf8_get_char(at);
        if (c ? g_unichar_islower(c) : g_ascii_islower(*at)) {
            profile->lowercase_count += has_capital ? 0 : rows;
            return;
        }
        bool is_capital = c ? g_unichar_isupper(c) : g_ascii_isupper(*at);
        if (is_capital && has_capital) {
            profile->capitals_count += rows;
            return;
        }
        has_capital |= is_capital;
    }
}

/* Returns the count of characters. */
static gsize measure_beyond_ascii(ColumnProfile *profile, Text text, guint32 rows)
{
    gsize length = text_count_characters(text);
    /* A character of four bytes takes two units, so that most values cannot set a record. */
    if (rows && length + (text.length - length) / 3 > profile->max_utf16_length)
        profile->max_utf16_length = MAX(profile->max_utf16_length, count_utf16_units(text));
    profile->garbled_count += text_has_mojibake(text) ? rows : 0;
    return length;
}

static void summarize_lengths(ColumnProfile *profile)
{
    const LengthCount *lengths = (const LengthCount *)profile->lengths->data;
    double characters = 0;
    double rows = 0;
    for (guint i = 0; i < profile->lengths->len; i++) {
        characters += (double)lengths[i].length * (double)lengths[i].count;
        rows += (double)lengths[i].count;
    }
    profile->min_length = (double)lengths[0].length;
    profile->mean_length = characters / rows;
    profile->max_length = (double)lengths[profile->lengths->len - 1].length;
    profile->max_utf16_length = MAX(profile->max_utf16_length, profile->max_length);
}

void lengths_measure(ColumnProfile *profile, const Dictionary *dictionary)
{
    Ruler ruler = {.rare = g_hash_table_new(NULL, NULL)};
    RawText room = {""};
    for (gsize code = 1; code < dictionary->size; code++) {
        Text text = dictionary_text(dictionary, code, &room);
        guint32 rows = dictionary_count(dictionary, code);
        gsize length =
            padded_is_ascii(text) ? text.length : measure_beyond_ascii(profile, text, rows);
        count_spaces(profile, text, rows);
        if (type_has_case(profile->typing.type))
            count_case(profile, text, rows);
        ruler_add(&ruler, length, rows);
    }
    ruler_finish(&ruler, profile->lengths);
    if (profile->lengths->len)
        summarize_lengths(profile);
}

void lengths_list_trimmed(GArray *lengths, const Dictionary *dictionary, bool trims_start,
                          bool trims_end)
{
    Ruler ruler = {.rare = g_hash_table_new(NULL, NULL)};
    RawText room = {""};
    for (gsize code = 1; code < dictionary->size; code++) {
        Text text = dictionary_text(dictionary, code, &room);
        while (trims_start && text_take(&text, " "))
            ;
        while (trims_end && text_take_last(&text, " "))
            ;
        ruler_add(&ruler, count_utf16_units(text), dictionary_count(dictionary, code));
    }
    ruler_finish(&ruler, lengths);
}
