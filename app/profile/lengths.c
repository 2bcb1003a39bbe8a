#include "lengths.h"

#include "values/mojibake.h"

enum {
    COMMON_LENGTHS = 256
};

/* Counts rows by length. Short lengths are counted in an array, and the rest in a hash table. */
typedef struct {
    guint64 common[COMMON_LENGTHS];
    GHashTable *rare;
} LengthHistogram;

static inline void count_length(LengthHistogram *histogram, gsize length, guint32 rows)
{
    if (length < COMMON_LENGTHS) {
        histogram->common[length] += rows;
    } else if (rows) {
        void *key = GSIZE_TO_POINTER(length);
        gsize before = GPOINTER_TO_SIZE(g_hash_table_lookup(histogram->rare, key));
        g_hash_table_insert(histogram->rare, key, GSIZE_TO_POINTER(before + rows));
    }
}

/* Appends the LengthCounts in order, and frees the hash table. */
static void list_lengths(LengthHistogram *histogram, GArray *lengths)
{
    for (gsize length = 0; length < COMMON_LENGTHS; length++)
        if (histogram->common[length])
            g_array_append_vals(lengths, &(LengthCount){length, histogram->common[length]}, 1);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, histogram->rare);
    for (void *length = NULL, *rows = NULL; g_hash_table_iter_next(&iterator, &length, &rows);) {
        LengthCount item = {GPOINTER_TO_SIZE(length), GPOINTER_TO_SIZE(rows)};
        g_array_append_val(lengths, item);
    }
    g_hash_table_unref(histogram->rare);
    g_array_sort(lengths, profile_compare_lengths);
}

static gsize count_utf16_units(Text text)
{
    gsize units = 0;
    for (gsize i = 0; i < text.length; i++)
        units += (((guchar)text.bytes[i] & 0xC0) != 0x80) + ((guchar)text.bytes[i] >= 0xF0);
    return units;
}

static void count_spaces(ColumnProfile *column, Text text, guint32 rows)
{
    if (text.length && g_ascii_isgraph(*text.bytes) && g_ascii_isgraph(text_end(text)[-1]))
        return;
    gsize trimmed = text_trim(text).length;
    if (!text.length)
        column->empty_count += rows;
    else if (!trimmed)
        column->blank_count += rows;
    else if (trimmed < text.length)
        column->padded_count += rows;
}

/* A value counts as lower case if its first letter is, and as capitals if its first two letters
 * are. Looking no further keeps this quick for long text. */
static inline void count_case(ColumnProfile *column, Text text, guint32 rows)
{
    bool has_capital = false;
    for (const char *at = text.bytes; at < text_end(text); at = g_utf8_next_char(at)) {
        gunichar c = (guchar)*at < 0x80 ? 0 : g_utf8_get_char(at);
        if (c ? g_unichar_islower(c) : g_ascii_islower(*at)) {
            column->lowercase_count += has_capital ? 0 : rows;
            return;
        }
        bool is_capital = c ? g_unichar_isupper(c) : g_ascii_isupper(*at);
        if (is_capital && has_capital) {
            column->capitals_count += rows;
            return;
        }
        has_capital |= is_capital;
    }
}

/* Counts what only text beyond ASCII can have. Returns the length in characters. */
static gsize measure_non_ascii(ColumnProfile *column, Text text, guint32 rows)
{
    gsize length = text_count_characters(text);
    /* Only a character of four bytes takes two units. This bound skips most values uncounted. */
    gsize max_units = length + (text.length - length) / 3;
    if (rows && (double)max_units > column->max_utf16_length)
        column->max_utf16_length = MAX(column->max_utf16_length, (double)count_utf16_units(text));
    column->garbled_count += text_has_mojibake(text) ? rows : 0;
    return length;
}

static void summarize_lengths(ColumnProfile *column)
{
    const LengthCount *lengths = (const LengthCount *)column->lengths->data;
    double characters = 0;
    double rows = 0;
    for (guint i = 0; i < column->lengths->len; i++) {
        characters += (double)lengths[i].length * (double)lengths[i].count;
        rows += (double)lengths[i].count;
    }
    column->min_length = (double)lengths[0].length;
    column->mean_length = characters / rows;
    column->max_length = (double)lengths[column->lengths->len - 1].length;
    column->max_utf16_length = MAX(column->max_utf16_length, column->max_length);
}

void lengths_measure(ColumnProfile *column, const Dictionary *dictionary)
{
    LengthHistogram histogram = {.rare = g_hash_table_new(NULL, NULL)};
    RawText scratch = {""};
    for (gsize code = 1; code < dictionary->size; code++) {
        Text text = dictionary_text(dictionary, code, &scratch);
        guint32 rows = dictionary_count(dictionary, code);
        gsize length = padded_is_ascii(text) ? text.length : measure_non_ascii(column, text, rows);
        count_spaces(column, text, rows);
        if (type_has_case(column->typing.type))
            count_case(column, text, rows);
        count_length(&histogram, length, rows);
    }
    list_lengths(&histogram, column->lengths);
    if (column->lengths->len)
        summarize_lengths(column);
}

void lengths_list_trimmed(GArray *lengths, const Dictionary *dictionary, bool trims_start,
                          bool trims_end)
{
    LengthHistogram histogram = {.rare = g_hash_table_new(NULL, NULL)};
    RawText scratch = {""};
    for (gsize code = 1; code < dictionary->size; code++) {
        Text text = dictionary_text(dictionary, code, &scratch);
        while (trims_start && text_take(&text, " "))
            ;
        while (trims_end && text_take_last(&text, " "))
            ;
        count_length(&histogram, count_utf16_units(text), dictionary_count(dictionary, code));
    }
    list_lengths(&histogram, lengths);
}
