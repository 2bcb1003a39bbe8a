/* Values are counted by shape at ever coarser levels, until the most common shapes cover enough
 * rows. A level is given up as soon as it cannot succeed. The shapes of a completed level are the
 * input of the next, so most columns cost one pass over their values. */
#include "patterns.h"

#include "top_k.h"
#include "values/abridge.h"
#include "values/literal.h"

enum {
    MAX_PATTERNS = 20,
    ROWS_PER_UNCOVERED = 20,
};

typedef struct {
    Dictionary dictionary; /* rows by shape; its nulls are the shapes too long to list */
    GArray *examples;      /* by shape, the code of a value that has it */
} ShapeCounts;

static void shape_counts_free(ShapeCounts *shapes)
{
    dictionary_clear(&shapes->dictionary);
    g_array_unref(shapes->examples);
    g_free(shapes);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShapeCounts, shape_counts_free)

/* Counts the shapes of `finer` if it is given, and otherwise those of the values. Returns NULL as
 * soon as too many rows are sure to be uncovered. */
static ShapeCounts *count_shapes(const Dictionary *values, const ShapeCounts *finer, Shaper *shaper,
                                 const PatternRules *rules)
{
    const Dictionary *from = finer ? &finer->dictionary : values;
    g_autoptr(ShapeCounts) shapes = g_new(ShapeCounts, 1);
    dictionary_init(&shapes->dictionary, from->entries.budget);
    shapes->examples = g_array_set_size(g_array_new(false, true, sizeof(guint32)), 1);
    for (gsize first = 1; first < from->size;) {
        guint32 codes[DICTIONARY_CHUNK];
        gsize count = dictionary_add_normalized(&shapes->dictionary, from, first,
                                                shaper_append_shape, shaper, codes);
        for (gsize i = 0; shapes->examples->len < shapes->dictionary.size; i++)
            if (codes[i] == shapes->examples->len) {
                guint32 example = finer ? g_array_index(finer->examples, guint32, first + i)
                                        : (guint32)(first + i);
                g_array_append_val(shapes->examples, example);
            }
        if (dictionary_count(&shapes->dictionary, NULL_CODE) + shapes->dictionary.size - 1 >
            rules->max_uncovered + rules->max_patterns)
            return NULL;
        first += count;
    }
    return g_steal_pointer(&shapes);
}

static void add_pattern(GArray *patterns, char *regex, GString *example, guint64 count)
{
    Pattern pattern = {regex, example, count};
    g_array_append_val(patterns, pattern);
}

/* Returns an expression that matches all the texts. These may be values or shapes, since shapes
 * keep line breaks. */
static char *catch_all(const Dictionary *values)
{
    for (gsize code = 1; code < values->size; code++) {
        Text text = DICTIONARY_TEXT(values, code);
        if (memchr(text.bytes, '\n', text.length))
            return g_strdup("(?s).*");
    }
    return g_strdup(".*");
}

/* Lists the most common shapes if they cover enough rows, and otherwise returns false. */
static bool list_shapes(GArray *patterns, const Dictionary *values, const ShapeCounts *shapes,
                        const Shaper *shaper, guint64 rows, const PatternRules *rules)
{
    const Dictionary *dictionary = &shapes->dictionary;
    bool lists_all =
        dictionary->size - 1 <= rules->max_patterns && !dictionary_count(dictionary, NULL_CODE);
    g_auto(TopK) top;
    top_k_init(&top, dictionary, rules->max_patterns - !(lists_all || rules->vocabulary),
               G_MAXUINT64);
    for (gsize code = 1; code < dictionary->size; code++)
        top_k_offer(&top, top_k_entry_for_code(dictionary, code));
    top_k_sort(&top);

    guint64 uncovered = rows;
    guint count = 0;
    while (count < top.kept->len && !(rules->vocabulary && uncovered <= rules->max_uncovered))
        uncovered -= g_array_index(top.kept, TopKEntry, count++).count;
    if (uncovered > rules->max_uncovered)
        return false;
    for (guint i = 0; i < count; i++) {
        TopKEntry shape = g_array_index(top.kept, TopKEntry, i);
        Text example =
            DICTIONARY_TEXT(values, g_array_index(shapes->examples, guint32, shape.code));
        add_pattern(patterns, shaper_regex(shaper, DICTIONARY_TEXT(dictionary, shape.code)),
                    text_copy_abridged(example), shape.count);
    }
    if (uncovered && count < rules->max_patterns)
        add_pattern(patterns,
                    catch_all(dictionary_count(dictionary, NULL_CODE) ? values : dictionary), NULL,
                    uncovered);
    return true;
}

static GString *first_value(const Dictionary *values)
{
    gsize code = 1;
    while (!dictionary_count(values, code))
        code++;
    return text_copy_abridged(DICTIONARY_TEXT(values, code));
}

/* Testing the bytes is faster than marking them, and soon nearly every byte has been seen. */
static bool has_only_seen(Text text, const bool seen[256])
{
    const guchar *bytes = (const guchar *)text.bytes;
    bool all = true;
    gsize i = 0;
    for (; i + 4 <= text.length; i += 4)
        all &= (seen[bytes[i]] & seen[bytes[i + 1]]) & (seen[bytes[i + 2]] & seen[bytes[i + 3]]);
    for (; i < text.length; i++)
        all &= seen[bytes[i]];
    return all;
}

static void list_alphabet(GArray *patterns, const Dictionary *values, const Shaper *shaper,
                          guint64 rows, bool has_empty)
{
    bool seen[256] = {0};
    for (gsize code = 1; code < values->size; code++) {
        Text text = DICTIONARY_TEXT(values, code);
        if (!has_only_seen(text, seen))
            for (gsize i = 0; i < text.length; i++)
                seen[(guchar)text.bytes[i]] = true;
    }
    add_pattern(patterns, shaper_alphabet(shaper, seen, has_empty), first_value(values), rows);
}

/* UUIDs get a fixed pattern, because random hexadecimal digits have no shape in common. */
static bool list_uuids(ColumnProfile *profile, const Dictionary *values, guint64 rows)
{
    guint traits = profile->typing.traits;
    if (profile->typing.type != TYPE_UUID || traits & HEX_IS_WRAPPED || profile->misfit_count)
        return false;
    g_autofree char *hex = g_strconcat("[0-9", traits & HEX_HAS_UPPER ? "A-F" : "",
                                       traits & HEX_HAS_LOWER ? "a-f" : "", "]", NULL);
    add_pattern(profile->patterns, g_strdup_printf("%s{8}(?:-%s{4}){3}-%s{12}", hex, hex, hex),
                first_value(values), rows);
    return true;
}

void patterns_list(GArray *patterns, const Dictionary *dictionary, guint64 rows,
                   const PatternRules *rules)
{
    Shaper shaper = {.vocabulary = rules->vocabulary};
    g_autoptr(ShapeCounts) finer = NULL;
    for (ShapeLevel level = SHAPE_EXACT; level < SHAPE_LEVELS; level++) {
        shaper_set_level(&shaper, level);
        g_autoptr(ShapeCounts) shapes = count_shapes(dictionary, finer, &shaper, rules);
        if (shapes && list_shapes(patterns, dictionary, shapes, &shaper, rows, rules))
            return;
        if (shapes && !dictionary_count(&shapes->dictionary, NULL_CODE)) {
            g_clear_pointer(&finer, shape_counts_free);
            finer = g_steal_pointer(&shapes);
        }
    }
    list_alphabet(patterns, dictionary, &shaper, rows, rules->has_empty);
}

void patterns_find(ColumnProfile *profile, const Dictionary *dictionary, guint64 rows)
{
    PatternRules rules = {MAX_PATTERNS, rows / ROWS_PER_UNCOVERED, profile->empty_count > 0, NULL};
    if (rows && !list_uuids(profile, dictionary, rows))
        patterns_list(profile->patterns, dictionary, rows, &rules);
}
