/* The hot paths, each against a naive counterpart. */
#include "unit.h"

#include "profile/codes.h"
#include "profile/parsed_column.h"
#include "profile/radix_sort.h"
#include "store/row_writer.h"

/* Ascending at first, and then at random with more and more repeats. */
static void check_dictionary(gsize memory_limit, int digits)
{
    enum {
        CHUNKS = 600,
        ASCENDING_CHUNKS = 40
    };
    Budget budget = {.limit = memory_limit};
    g_auto(Dictionary) dictionary;
    dictionary_init(&dictionary, &budget);
    Codes codes = {.bytes.budget = &budget};
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GRand) rng = g_rand_new_with_seed(3);
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        char texts[DICTIONARY_CHUNK][2 * CELL_PADDING];
        Cell cells[DICTIONARY_CHUNK];
        guint32 found[DICTIONARY_CHUNK];
        for (int i = 0; i < DICTIONARY_CHUNK; i++) {
            int value = chunk < ASCENDING_CHUNKS ? chunk * DICTIONARY_CHUNK + i
                                                 : g_rand_int_range(rng, 0, 300000);
            int length = g_snprintf(texts[i], CELL_PADDING, "%0*d", digits, value);
            cells[i] = value % 97 ? (Cell){texts[i], (guint32)length, false} : (Cell){0};
            if (cells[i].text && !g_hash_table_contains(known, texts[i]))
                g_hash_table_insert(known, g_strdup(texts[i]),
                                    GUINT_TO_POINTER(g_hash_table_size(known) + 1));
            g_array_append_vals(
                expected, &(guint32){GPOINTER_TO_UINT(g_hash_table_lookup(known, texts[i]))}, 1);
        }
        dictionary_add(&dictionary, cells, DICTIONARY_CHUNK, found);
        codes_append(&codes, found, DICTIONARY_CHUNK, dictionary.size);
    }
    assert_int_equal(dictionary.size, g_hash_table_size(known) + 1);
    assert_int_equal(dictionary.entries.storage, memory_limit ? BUFFER_MAPPED : BUFFER_IN_FILE);
    g_autofree guint32 *counts = g_new0(guint32, dictionary.size);
    codes_expand(&codes);
    for (guint row = 0; row < expected->len; row++) {
        assert_int_equal(codes_get(&codes, row), g_array_index(expected, guint32, row));
        counts[codes_get(&codes, row)]++;
    }
    for (gsize code = 0; code < dictionary.size; code++)
        assert_int_equal(dictionary_count(&dictionary, code), counts[code]);
    buffer_clear(&codes.bytes);
    dictionary_clear(&dictionary);
    assert_int_equal(budget.used, 0);
}

TEST(dictionary_and_codes_agree_with_a_hash_table)
{
    check_dictionary(G_MAXSIZE, 1);
    check_dictionary(G_MAXSIZE, DICTIONARY_INLINE);
    check_dictionary(G_MAXSIZE, 2 * PACKED_BYTES);
    check_dictionary(0, 2 * PACKED_BYTES + 1);
}

TEST(every_byte_comes_back_from_every_position_in_raw_text)
{
    Budget budget = {.limit = G_MAXSIZE};
    g_auto(Dictionary) dictionary;
    dictionary_init(&dictionary, &budget);
    for (guint32 length = 1; length <= 2 * PACKED_BYTES + 1; length++)
        for (guint32 place = 0; place < length; place++)
            for (int byte = 0; byte < 256; byte++) {
                char text[2 * CELL_PADDING] = "2021-04-03T10:00:00.5 ,x";
                text[place] = (char)byte;
                Cell cell = {text, length, false};
                guint32 code = 0;
                dictionary_add(&dictionary, &cell, 1, &code);
                assert_true(text_equal(DICTIONARY_TEXT(&dictionary, code), cell_text(cell)));
            }
}

TEST(points_sort_whatever_their_spread)
{
    enum {
        COUNT = 300000
    };
    g_autoptr(GRand) rng = g_rand_new_with_seed(4);
    g_autofree ParsedValue *points = g_new(ParsedValue, COUNT);
    for (int max_shift = 1; max_shift <= 64; max_shift += 21) {
        guint64 checksum = 0;
        for (guint32 i = 0; i < COUNT; i++) {
            gint64 key = (gint64)((guint64)g_rand_int(rng) << 32 | g_rand_int(rng));
            points[i] = (ParsedValue){key >> g_rand_int_range(rng, 0, max_shift), i, 1};
            checksum += (guint64)points[i].key * i;
        }
        radix_sort(points, COUNT, &(Budget){0});
        for (gsize i = 0; i < COUNT; i++) {
            checksum -= (guint64)points[i].key * points[i].code;
            assert_true(!i || points[i - 1].key <= points[i].key);
        }
        assert_int_equal(checksum, 0);
    }
}

/* Record headers change size near 127 bytes, and records leave their page near 65,500. */
TEST(page_images_of_any_shape_arrive_as_packed)
{
    enum {
        ROWS = 40,
        LONGEST = 200000
    };
    static const guint widths[] = {1, 2, 125, 126, 127, 128};
    g_autoptr(GRand) rng = g_rand_new_with_seed(5);
    g_autofree char *letters = g_malloc0(2 * LONGEST);
    for (int i = 0; i < 2 * LONGEST - 1; i++)
        letters[i] = (char)g_rand_int_range(rng, 'a', 'z');
    for (gsize w = 0; w < G_N_ELEMENTS(widths); w++) {
        sqlite3 *db = NULL;
        sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL);
        Sql sql;
        sql_init(&sql, db, "test", NULL);
        g_autoptr(GString) definitions = g_string_new("c0 TEXT");
        for (guint i = 1; i < widths[w]; i++)
            g_string_append_printf(definitions, ", c%u TEXT", i);
        sql_script(&sql, "BEGIN; CREATE TABLE t (%s)", definitions->str);

        Cell cells[128][ROWS];
        const Cell *columns[128];
        for (guint c = 0; c < widths[w]; c++) {
            columns[c] = cells[c];
            for (int row = 0; row < ROWS; row++) {
                int length = c ? g_rand_int_range(rng, 0, 59)
                               : (row < 30 ? 65480 + row : g_rand_int_range(rng, 0, LONGEST));
                cells[c][row] =
                    length == 7 ? (Cell){0} : (Cell){letters + row + c, (guint32)length, false};
            }
        }
        RowWriter *writer = row_writer_new(&sql, "t", widths[w]);
        g_autoptr(PageImage) page_image = page_image_new();
        for (gsize count = ROWS; count; count = count == ROWS) {
            page_image_pack(page_image, columns, widths[w], count);
            row_writer_append(writer, page_image, count);
        }
        sql_script(&sql, "COMMIT");
        row_writer_free(writer);

        g_autoptr(Rows) rows = sql_rows(&sql, "SELECT * FROM t", NULL);
        assert_int_equal(rows->count, ROWS + 1);
        for (guint i = 0; i < rows->values->len; i++) {
            Cell cell = cells[i % widths[w]][i / widths[w] % ROWS];
            assert_int_equal(sqlite3_value_type(rows->values->pdata[i]),
                             cell.text ? SQLITE_TEXT : SQLITE_NULL);
            assert_true(text_equal(value_text(rows->values->pdata[i]), cell_text(cell)));
        }
        sql_clear(&sql);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dictionary_and_codes_agree_with_a_hash_table),
        cmocka_unit_test(every_byte_comes_back_from_every_position_in_raw_text),
        cmocka_unit_test(points_sort_whatever_their_spread),
        cmocka_unit_test(page_images_of_any_shape_arrive_as_packed),
    };
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
