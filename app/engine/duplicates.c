/* The codes of as many columns as fit are packed into one key for each row. Rows with a key of
 * their own are done with; the others get their group's number as a short key, and the next columns
 * are packed onto that. The most varied columns go first, so the rows soon run out.
 *
 * Before the first sort, two bitmaps sift out the rows whose key's hash occurs once. */
#include "duplicates.h"

enum {
    BLOCK_ROWS = 1024,
    SIEVE_BITS_PER_ROW = 8,
};

/* Columns whose codes fit one key. */
typedef struct {
    const CodedColumn *columns;
    guint count;
    guint64 key_limit;
} Pack;

/* Neighbours, so that one cache miss serves both. */
typedef struct {
    guint32 seen;
    guint32 seen_again;
} SieveWord;

static int compare_variety(const void *a, const void *b)
{
    gsize first = ((const CodedColumn *)a)->code_limit;
    gsize second = ((const CodedColumn *)b)->code_limit;
    return (first < second) - (first > second);
}

static Pack plan_pack(const CodedColumn *columns, guint available, guint64 group_count)
{
    Pack pack = {columns, 0, group_count};
    for (guint64 limit = 0; pack.count < available; pack.count++, pack.key_limit = limit)
        if (!g_uint64_checked_mul(&limit, pack.key_limit, columns[pack.count].code_limit))
            break;
    return pack;
}

static inline guint64 pack_onto(guint64 key, const CodedColumn *column, gsize row)
{
    return key * column->code_limit + classes_get(column->classes, codes_get(column->codes, row));
}

static void pack_block(const Pack *pack, gsize first_row, gsize count, guint64 *restrict keys)
{
    memset(keys, 0, sizeof *keys * count);
    for (guint c = 0; c < pack->count; c++)
        for (gsize i = 0; i < count; i++)
            keys[i] = pack_onto(keys[i], &pack->columns[c], first_row + i);
}

/* Keys that fit the sieve are their own places; others are hashed. */
static inline guint64 sieve_place(guint64 key, const Pack *pack, int bits)
{
    if (pack->key_limit >> bits == 0)
        return key;
    key *= 0x9E3779B97F4A7C15;
    return (key ^ key >> 32) * 0xD6E8FEB86659FD93 >> (64 - bits);
}

/* Returns how many rows fell on a place already taken. */
static guint64 fill_sieve(SieveWord *sieve, int bits, const Pack *pack, gsize row_count)
{
    guint64 repeats = 0;
    for (gsize first = 0; first < row_count; first += BLOCK_ROWS) {
        guint64 keys[BLOCK_ROWS];
        gsize count = MIN(BLOCK_ROWS, row_count - first);
        pack_block(pack, first, count, keys);
        for (gsize i = 0; i < count; i++) {
            guint64 place = sieve_place(keys[i], pack, bits);
            SieveWord *word = &sieve[place / 32];
            guint32 bit = 1U << place % 32;
            repeats += (word->seen & bit) != 0;
            word->seen_again |= word->seen & bit;
            word->seen |= bit;
        }
    }
    return repeats;
}

/* Lists the rows that share a place, as points whose code is the row. Returns how many. */
static gsize sift(Point *suspects, const SieveWord *sieve, int bits, const Pack *pack,
                  gsize row_count)
{
    gsize found = 0;
    for (gsize first = 0; first < row_count; first += BLOCK_ROWS) {
        guint64 keys[BLOCK_ROWS];
        guint8 is_suspect[BLOCK_ROWS];
        gsize count = MIN(BLOCK_ROWS, row_count - first);
        pack_block(pack, first, count, keys);
        for (gsize i = 0; i < count; i++) {
            guint64 place = sieve_place(keys[i], pack, bits);
            is_suspect[i] = sieve[place / 32].seen_again >> place % 32 & 1;
        }
        for (gsize i = 0; i < count; i++) {
            suspects[found] = (Point){(gint64)keys[i], (guint32)(first + i), 1};
            found += is_suspect[i];
        }
    }
    return found;
}

/* Keeps the rows that share a key, keyed by their group's number. Returns the count of groups. */
static gsize regroup(Point *rows, gsize *count, Budget *budget)
{
    points_sort(rows, *count, budget);
    gsize kept = 0;
    gsize groups = 0;
    for (gsize start = 0, end = 0; start < *count; start = end) {
        while (end < *count && rows[end].key == rows[start].key)
            end++;
        if (end - start == 1)
            continue;
        for (gsize i = start; i < end; i++)
            rows[kept++] = (Point){(gint64)groups, rows[i].code, 1};
        groups++;
    }
    *count = kept;
    return groups;
}

guint64 duplicates_count(CodedColumn *columns, guint column_count, gsize row_count, Budget *budget)
{
    qsort(columns, column_count, sizeof *columns, compare_variety);
    Pack pack = plan_pack(columns, column_count, 1);
    int bits = (int)g_bit_storage(row_count * SIEVE_BITS_PER_ROW + 32);
    g_auto(Region) sieve = {.budget = budget};
    region_reserve(&sieve, sizeof(SieveWord) << bits >> 5);
    guint64 repeats = fill_sieve(sieve.data, bits, &pack, row_count);
    if (!repeats || (pack.count == column_count && pack.key_limit >> bits == 0))
        return repeats;

    g_auto(Region) suspects = {.budget = budget};
    Point *rows = region_reserve(&suspects, sizeof *rows * (MIN(2 * repeats, row_count) + 1));
    gsize count = sift(rows, sieve.data, bits, &pack, row_count);
    gsize groups = regroup(rows, &count, budget);
    for (guint done = pack.count; count && done < column_count; done += pack.count) {
        pack = plan_pack(columns + done, column_count - done, groups);
        for (guint c = 0; c < pack.count; c++)
            for (gsize i = 0; i < count; i++)
                rows[i].key =
                    (gint64)pack_onto((guint64)rows[i].key, &pack.columns[c], rows[i].code);
        groups = regroup(rows, &count, budget);
    }
    return count - groups;
}
