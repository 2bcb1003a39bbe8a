/* Each spelling belongs to at most one entry of a list. The rows are walked from the top, and a
 * spelling is placed when it is first met, so a list of common things costs only a few rows. */
#include "sample_rows.h"

#include "value_test.h"
#include "values/abridge.h"

const char *const SAMPLE_KIND_NAMES[] = {"values",   "spellings", "lengths",
                                         "patterns", "bins",      NULL};

enum {
    NO_ENTRY = -1,
    ROWS_PER_PULSE = 1 << 16,
};

typedef struct {
    const EncodedColumn *column;
    const SampleRequest *listing;
    GHashTable *places; /* each entry's index, from 1; but for the next two kinds */
    GPtrArray *tests;   /* for patterns and bins: a ValueTest for each entry */
    ValueScratch room;
} Sorter;

static void sorter_clear(Sorter *sorter)
{
    g_hash_table_unref(sorter->places);
    g_ptr_array_unref(sorter->tests);
    value_scratch_clear(&sorter->room);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sorter, sorter_clear)

static guint hash_text(const void *key)
{
    const Text *text = key;
    return g_string_hash(&(GString){(char *)text->bytes, text->length, 0});
}

static gboolean equal_texts(const void *a, const void *b)
{
    return text_equal(*(const Text *)a, *(const Text *)b);
}

static bool add_entry(Sorter *sorter, guint index, GError **error)
{
    const Text *entry = &sorter->listing->entries[index];
    SampleKind kind = sorter->listing->kind;
    if (kind != SAMPLE_PATTERNS && kind != SAMPLE_BINS) {
        g_hash_table_insert(sorter->places, (void *)entry, GUINT_TO_POINTER(index + 1));
        return true;
    }
    /* The first bin is open below: its edge may lie before the year 1. */
    const Text from[] = {index ? *entry : text_of(""), text_of("")};
    ValueTest *test = kind == SAMPLE_BINS
                          ? value_test_new(TEST_BETWEEN, encoded_column_type(sorter->column),
                                           COMPARE_VALUE, from, 2, error)
                          : value_test_new(TEST_MATCHES, TYPE_TEXT, COMPARE_VALUE, entry, 1, error);
    if (test)
        g_ptr_array_add(sorter->tests, test);
    return test;
}

static int look_up(const Sorter *sorter, Text text)
{
    g_autoptr(GString) brief = text.length > MAX_QUOTED_BYTES ? text_copy_abridged(text) : NULL;
    Text listed = brief ? text_of_string(brief) : text;
    return GPOINTER_TO_INT(g_hash_table_lookup(sorter->places, &listed)) - 1;
}

static int find_length(const Sorter *sorter, Text spelling)
{
    char digits[sizeof "18446744073709551615"];
    g_snprintf(digits, sizeof digits, "%zu", (gsize)text_count_characters(spelling));
    return look_up(sorter, text_of(digits));
}

static int find_pattern(const Sorter *sorter, Text spelling)
{
    for (guint i = 0; i < sorter->tests->len; i++)
        if (value_test_try(sorter->tests->pdata[i], spelling, NULL))
            return (int)i;
    return NO_ENTRY;
}

/* The last one whose low edge the value reaches. */
static int find_bin(const Sorter *sorter, Text value)
{
    if (text_equal(value, text_of("inf")) || text_equal(value, text_of("-inf")))
        return NO_ENTRY;
    guint low = 0;
    for (guint high = sorter->tests->len; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        *(value_test_try(sorter->tests->pdata[middle], value, NULL) ? &low : &high) = middle;
    }
    return (int)low;
}

static int find_entry(Sorter *sorter, guint32 code)
{
    const EncodedColumn *column = sorter->column;
    SampleKind kind = sorter->listing->kind;
    if (encoded_column_is_null(column, code))
        return NO_ENTRY;
    if (kind == SAMPLE_BINS)
        return encoded_column_is_invalid(column, code)
                   ? NO_ENTRY
                   : find_bin(sorter, encoded_column_value(column, code, &sorter->room));
    if (kind == SAMPLE_VALUES)
        return look_up(sorter, encoded_column_value(column, code, &sorter->room));
    Text spelling = dictionary_text(&column->dictionary, code, &sorter->room.spelling);
    if (kind == SAMPLE_RAW_TEXTS)
        return look_up(sorter, spelling);
    return kind == SAMPLE_LENGTHS ? find_length(sorter, spelling) : find_pattern(sorter, spelling);
}

GPtrArray *sample_rows_find(const LoadedTable *table, guint column, const SampleRequest *listing,
                            GError **error)
{
    g_auto(Sorter) sorter = {
        table->encoded_columns[column], listing, g_hash_table_new(hash_text, equal_texts),
        .tests = g_ptr_array_new_with_free_func((GDestroyNotify)value_test_free)};
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    gsize missing = 0;
    for (guint i = 0; i < listing->count; i++) {
        if (!add_entry(&sorter, i, error))
            return NULL;
        g_ptr_array_add(found, g_array_new(false, false, sizeof(guint32)));
        missing += listing->wanted[i];
    }
    /* By code, whether its further rows are of no use. */
    AUTO_ARRAY bool *is_spent = encoded_column_new_array(sorter.column, sizeof *is_spent);
    for (gsize row = 0; missing && row < table->snapshot->row_count; row++) {
        if (row % ROWS_PER_PULSE == 0 && !session_pulse(table->session))
            break;
        guint32 code = codes_get(&sorter.column->codes, row);
        int entry = is_spent[code] ? NO_ENTRY : find_entry(&sorter, code);
        GArray *rows = entry == NO_ENTRY ? NULL : found->pdata[entry];
        is_spent[code] = !rows || rows->len == listing->wanted[entry];
        if (!is_spent[code]) {
            g_array_append_vals(rows, &(guint32){(guint32)row}, 1);
            missing--;
        }
    }
    return session_check(table->session, error) ? g_steal_pointer(&found) : NULL;
}
