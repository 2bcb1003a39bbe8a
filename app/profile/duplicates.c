/* The codes of as many columns as fit are packed into one key for each row. Rows with a key of
 * their own are done with; the others get their group's number as a short key, and the next columns
 * are packed onto that. The most varied columns go first, so the rows soon run out.
 *
 * Before the first sort, a prefilter takes out most rows whose key's hash occurs once.
 *
 * Equal rows agree in the first column, so the rows can be shared out by its values: among
 * threads, and into as many turns as memory asks for. */
#include "duplicates.h"

#include "base/error.h"
#include "base/parallel.h"
#include "prefilter.h"
#include "radix_sort.h"

enum {
    BLOCK_ROWS = 1024,
};

typedef struct {
    gint64 key;
    gint64 row;
} KeyedRow;

/* Columns whose codes fit one key. */
typedef struct {
    const CodedColumn *columns;
    guint count;
    guint64 key_limit;
} Pack;

/* The rows that one thread takes at a time. */
typedef struct {
    const CodedColumn *columns;
    guint column_count;
    gsize row_count; /* of the whole table */
    guint number;
    guint share_count;
    Budget *budget;
    Pack first_pack;
    Prefilter prefilter;
    guint64 duplicates;
} Share;

/* A share's rows among BLOCK_ROWS of the table. */
typedef struct {
    gsize count;
    guint32 rows[BLOCK_ROWS];
    guint64 keys[BLOCK_ROWS];
    guint64 places[BLOCK_ROWS]; /* in the prefilter */
} Block;

static int compare_variety(const void *a, const void *b)
{
    gsize first = ((const CodedColumn *)a)->codes->limit;
    gsize second = ((const CodedColumn *)b)->codes->limit;
    return (first < second) - (first > second);
}

static Pack plan_pack(const CodedColumn *columns, guint available, guint64 group_count)
{
    Pack pack = {columns, 0, group_count};
    for (guint64 limit = 0; pack.count < available; pack.count++, pack.key_limit = limit)
        if (!g_uint64_checked_mul(&limit, pack.key_limit, columns[pack.count].codes->limit))
            break;
    return pack;
}

static inline guint64 pack_onto(guint64 key, const CodedColumn *column, gsize row)
{
    return key * column->codes->limit +
           canonical_code(column->classes, codes_get(column->codes, row));
}

/* Keys that fit the prefilter are their own places; others are hashed. */
static inline bool keys_fit_prefilter(const Share *share)
{
    return share->first_pack.key_limit >> share->prefilter.bits == 0;
}

static void load_block(Block *restrict block, const Share *share, gsize first_row)
{
    budget_trim(share->budget);
    const CodedColumn *columns = share->columns;
    gsize count = 0;
    for (gsize row = first_row; row < MIN(first_row + BLOCK_ROWS, share->row_count); row++) {
        block->rows[count] = (guint32)row;
        block->keys[count] = pack_onto(0, columns, row);
        guint32 scattered = (guint32)block->keys[count] * 0x9E3779B9U;
        count += (guint64)scattered * share->share_count >> 32 == share->number;
    }
    for (guint c = 1; c < share->first_pack.count; c++)
        for (gsize i = 0; i < count; i++)
            block->keys[i] = pack_onto(block->keys[i], &columns[c], block->rows[i]);
    for (gsize i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): each key below the count was set. */
        guint64 hash = block->keys[i] * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
        block->places[i] =
            keys_fit_prefilter(share) ? block->keys[i] : prefilter_slot(&share->prefilter, hash);
        __builtin_prefetch(prefilter_word(&share->prefilter, block->places[i]));
    }
    block->count = count;
}

/* Returns how many rows fell on a place already taken. */
static guint64 fill_prefilter(const Share *share)
{
    guint64 repeats = 0;
    for (gsize first = 0; first < share->row_count; first += BLOCK_ROWS) {
        Block block;
        load_block(&block, share, first);
        for (gsize i = 0; i < block.count; i++)
            repeats += prefilter_add(&share->prefilter, block.places[i]);
    }
    return repeats;
}

/* Lists the rows that the prefilter lets through, and returns how many. */
static gsize sift(KeyedRow *suspects, const Share *share)
{
    gsize found = 0;
    for (gsize first = 0; first < share->row_count; first += BLOCK_ROWS) {
        Block block;
        load_block(&block, share, first);
        for (gsize i = 0; i < block.count; i++) {
            suspects[found] = (KeyedRow){(gint64)block.keys[i], block.rows[i]};
            found += prefilter_may_repeat(&share->prefilter, block.places[i]);
        }
    }
    return found;
}

/* Keeps the rows that share a key, keyed by their group's number. Returns the count of groups. */
static gsize regroup(KeyedRow *rows, gsize *count, Budget *budget)
{
    radix_sort(rows, *count, budget);
    gsize kept = 0;
    gsize groups = 0;
    for (gsize start = 0, end = 0; start < *count; start = end) {
        while (end < *count && rows[end].key == rows[start].key)
            budget_trim_at(budget, end++);
        if (end - start == 1)
            continue;
        for (gsize i = start; i < end; i++)
            rows[kept++] = (KeyedRow){(gint64)groups, rows[i].row};
        groups++;
    }
    *count = kept;
    return groups;
}

static void swap_keys_and_rows(KeyedRow *rows, gsize count, Budget *budget)
{
    FOR_EACH_INDEX (i, 0, count, budget)
        rows[i] = (KeyedRow){rows[i].row, rows[i].key};
}

/* Codes that lie in files are quick to read only in the order of the rows. */
static void order_for_files(KeyedRow *rows, gsize count, const Pack *pack, Budget *budget)
{
    bool has_files = false;
    for (guint c = 0; c < pack->count; c++)
        has_files |= pack->columns[c].codes->bytes.storage == BUFFER_IN_FILE;
    if (!has_files)
        return;
    swap_keys_and_rows(rows, count, budget);
    radix_sort(rows, count, budget);
    swap_keys_and_rows(rows, count, budget);
}

static guint64 count_among_suspects(const Share *share, guint64 repeats)
{
    g_auto(Buffer) suspects = {.budget = share->budget};
    KeyedRow *rows =
        buffer_reserve(&suspects, sizeof *rows * (MIN(2 * repeats, share->row_count) + 1));
    gsize count = sift(rows, share);
    gsize groups = regroup(rows, &count, share->budget);
    for (guint done = share->first_pack.count; count && done < share->column_count;) {
        Pack pack = plan_pack(share->columns + done, share->column_count - done, groups);
        order_for_files(rows, count, &pack, share->budget);
        for (guint c = 0; c < pack.count; c++)
            FOR_EACH_INDEX (i, 0, count, share->budget)
                rows[i].key =
                    (gint64)pack_onto((guint64)rows[i].key, &pack.columns[c], (gsize)rows[i].row);
        groups = regroup(rows, &count, share->budget);
        done += pack.count;
    }
    return count - groups;
}

static void count_share(void *shares, gsize number)
{
    Share *share = (Share *)shares + number;
    if (cancel_is_requested(share->budget->cancel))
        return;
    share->first_pack = plan_pack(share->columns, share->column_count, 1);
    share->prefilter =
        prefilter_new(prefilter_size_for(share->row_count / share->share_count), share->budget);
    guint64 repeats = fill_prefilter(share);
    bool is_exact = share->first_pack.count == share->column_count && keys_fit_prefilter(share);
    share->duplicates = !repeats || is_exact ? repeats : count_among_suspects(share, repeats);
    prefilter_clear(&share->prefilter);
}

guint64 duplicates_count(CodedColumn *columns, guint column_count, gsize row_count, guint threads,
                         Budget *budget)
{
    qsort(columns, column_count, sizeof *columns, compare_variety);
    gsize turns = prefilter_size_for(row_count) / (budget_working_memory(budget) / 2 + 1) + 1;
    guint count = (guint)MIN(threads * turns, row_count / ROWS_WORTH_A_THREAD + 1);
    g_autofree Share *shares = g_new(Share, count);
    for (guint i = 0; i < count; i++)
        shares[i] = (Share){columns, column_count, row_count, i, count, .budget = budget};
    parallel_for(threads, count, count_share, shares);
    guint64 duplicates = 0;
    for (guint i = 0; i < count; i++)
        duplicates += shares[i].duplicates;
    return duplicates;
}
