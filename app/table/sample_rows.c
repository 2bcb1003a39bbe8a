/* Each raw text belongs to at most one entry of a list. The rows are read from the top, and a raw
 * text is looked up only until its entry has enough rows. So a list of common things costs only a
 * few rows. */
#include "sample_rows.h"

#include "value_test.h"
#include "values/abridge.h"

const char *const SAMPLE_KIND_NAMES[] = {"values",   "raw texts", "lengths",
                                         "patterns", "bins",      NULL};

enum {
    NO_ENTRY = -1,
    ROWS_PER_PULSE = 1 << 16,
};

typedef struct {
    const EncodedColumn *column;
    const SampleRequest *request;
    GHashTable *indexes; /* from an entry to its index plus 1; except for patterns and bins */
    GPtrArray *tests;    /* for patterns and bins: a ValueTest for each entry */
    ValueScratch scratch;
} EntryFinder;

static void finder_clear(EntryFinder *finder)
{
    g_hash_table_unref(finder->indexes);
    g_ptr_array_unref(finder->tests);
    value_scratch_clear(&finder->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EntryFinder, finder_clear)

static guint hash_text(const void *key)
{
    const Text *text = key;
    return g_string_hash(&(GString){(char *)text->bytes, text->length, 0});
}

static gboolean equal_texts(const void *a, const void *b)
{
    return text_equal(*(const Text *)a, *(const Text *)b);
}

static bool add_entry(EntryFinder *finder, guint index, GError **error)
{
    const Text *entry = &finder->request->entries[index];
    SampleKind kind = finder->request->kind;
    if (kind != SAMPLE_PATTERNS && kind != SAMPLE_BINS) {
        g_hash_table_insert(finder->indexes, (void *)entry, GUINT_TO_POINTER(index + 1));
        return true;
    }
    /* The first bin has no lower bound, because its edge may lie before the year 1. */
    const Text from[] = {index ? *entry : text_of(""), text_of("")};
    ValueTest *test = kind == SAMPLE_BINS
                          ? value_test_new(TEST_BETWEEN, encoded_column_type(finder->column),
                                           COMPARE_VALUE, from, 2, error)
                          : value_test_new(TEST_MATCHES, TYPE_TEXT, COMPARE_VALUE, entry, 1, error);
    if (test)
        g_ptr_array_add(finder->tests, test);
    return test;
}

static int look_up(const EntryFinder *finder, Text text)
{
    g_autoptr(GString) abridged = text.length > MAX_QUOTED_BYTES ? text_copy_abridged(text) : NULL;
    Text listed = abridged ? text_of_string(abridged) : text;
    return GPOINTER_TO_INT(g_hash_table_lookup(finder->indexes, &listed)) - 1;
}

static int find_length(const EntryFinder *finder, Text raw)
{
    char digits[sizeof "18446744073709551615"];
    g_snprintf(digits, sizeof digits, "%zu", (gsize)text_count_characters(raw));
    return look_up(finder, text_of(digits));
}

static int find_pattern(const EntryFinder *finder, Text raw)
{
    for (guint i = 0; i < finder->tests->len; i++)
        if (value_test_try(finder->tests->pdata[i], raw, NULL))
            return (int)i;
    return NO_ENTRY;
}

/* Returns the last bin whose low edge the value reaches. */
static int find_bin(const EntryFinder *finder, Text value)
{
    if (text_equal(value, text_of("inf")) || text_equal(value, text_of("-inf")))
        return NO_ENTRY;
    guint low = 0;
    for (guint high = finder->tests->len; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        *(value_test_try(finder->tests->pdata[middle], value, NULL) ? &low : &high) = middle;
    }
    return (int)low;
}

static int find_entry(EntryFinder *finder, guint32 code)
{
    const EncodedColumn *column = finder->column;
    SampleKind kind = finder->request->kind;
    if (encoded_column_is_null(column, code))
        return NO_ENTRY;
    if (kind == SAMPLE_BINS)
        return encoded_column_is_invalid(column, code)
                   ? NO_ENTRY
                   : find_bin(finder, encoded_column_value(column, code, &finder->scratch));
    if (kind == SAMPLE_VALUES)
        return look_up(finder, encoded_column_value(column, code, &finder->scratch));
    Text raw = dictionary_text(&column->dictionary, code, &finder->scratch.raw);
    if (kind == SAMPLE_RAW_TEXTS)
        return look_up(finder, raw);
    return kind == SAMPLE_LENGTHS ? find_length(finder, raw) : find_pattern(finder, raw);
}

GPtrArray *sample_rows_find(const LoadedTable *table, guint column, const SampleRequest *request,
                            GError **error)
{
    g_auto(EntryFinder) finder = {
        table->encoded_columns[column], request, g_hash_table_new(hash_text, equal_texts),
        .tests = g_ptr_array_new_with_free_func((GDestroyNotify)value_test_free)};
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    gsize missing = 0;
    for (guint i = 0; i < request->count; i++) {
        if (!add_entry(&finder, i, error))
            return NULL;
        g_ptr_array_add(found, g_array_new(false, false, sizeof(guint32)));
        missing += request->wanted[i];
    }
    /* By code, whether no more of its rows are wanted. */
    AUTO_ARRAY bool *is_done = encoded_column_new_array(finder.column, sizeof *is_done);
    for (gsize row = 0; missing && row < table->row_count; row++) {
        budget_trim_at(table->budget, row);
        if (row % ROWS_PER_PULSE == 0 && !table_pulse(table))
            break;
        guint32 code = codes_get(&finder.column->codes, row);
        int entry = is_done[code] ? NO_ENTRY : find_entry(&finder, code);
        GArray *rows = entry == NO_ENTRY ? NULL : found->pdata[entry];
        is_done[code] = !rows || rows->len == request->wanted[entry];
        if (!is_done[code]) {
            g_array_append_vals(rows, &(guint32){(guint32)row}, 1);
            missing--;
        }
    }
    return cancel_check(table->budget->cancel, error) ? g_steal_pointer(&found) : NULL;
}
