/* The codes of as many columns as fit are packed into one key for each row, and the rows are sorted
 * by it. A row that is alone with its key is not a duplicate, and is dropped. The others get their
 * group's number as a short key, and the next columns are packed onto that. The columns of the
 * highest cardinality go first, so that few rows are left for the rest.
 *
 * Before the first sort, a prefilter drops most rows whose key occurs only once.
 *
 * Equal rows agree in the first column, so the rows can be divided into hash partitions by its
 * values. There are enough of them for all threads, and for each prefilter to fit in memory. */
#include "duplicates.h"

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

/* Consecutive columns whose codes fit in one key. */
typedef struct {
    const CodedColumn *columns;
    guint count;
    guint64 key_limit;
} KeyColumns;

/* The rows that one thread counts at a time. */
typedef struct {
    const CodedColumn *columns;
    guint column_count;
    gsize row_count; /* of the whole table */
    guint number;
    guint part_count;
    Budget *budget;
    KeyColumns first_columns;
    Prefilter prefilter;
    guint64 duplicates;
} HashPartition;

/* The rows of a hash partition among BLOCK_ROWS consecutive rows of the table. */
typedef struct {
    gsize count;
    guint32 rows[BLOCK_ROWS];
    guint64 keys[BLOCK_ROWS];
    guint64 slots[BLOCK_ROWS]; /* in the prefilter */
} RowBlock;

static int compare_cardinality(const void *a, const void *b)
{
    gsize first = ((const CodedColumn *)a)->codes->limit;
    gsize second = ((const CodedColumn *)b)->codes->limit;
    return (first < second) - (first > second);
}

static KeyColumns fit_columns(const CodedColumn *columns, guint available, guint64 group_count)
{
    KeyColumns key_columns = {columns, 0, group_count};
    for (guint64 limit = 0; key_columns.count < available;
         key_columns.count++, key_columns.key_limit = limit)
        if (!g_uint64_checked_mul(&limit, key_columns.key_limit,
                                  columns[key_columns.count].codes->limit))
            break;
    return key_columns;
}

static inline guint64 extend_key(guint64 key, const CodedColumn *column, gsize row)
{
    return key * column->codes->limit +
           canonical_code(column->canonical, codes_get(column->codes, row));
}

/* Keys that fit the prefilter are used as its slots directly. Larger ones are hashed. */
static inline bool keys_fit_prefilter(const HashPartition *part)
{
    return part->first_columns.key_limit >> part->prefilter.bits == 0;
}

static void load_block(RowBlock *restrict block, const HashPartition *part, gsize first_row)
{
    budget_trim(part->budget);
    const CodedColumn *columns = part->columns;
    gsize count = 0;
    for (gsize row = first_row; row < MIN(first_row + BLOCK_ROWS, part->row_count); row++) {
        block->rows[count] = (guint32)row;
        block->keys[count] = extend_key(0, columns, row);
        guint32 scattered = (guint32)block->keys[count] * 0x9E3779B9U;
        count += (guint64)scattered * part->part_count >> 32 == part->number;
    }
    for (guint c = 1; c < part->first_columns.count; c++)
        for (gsize i = 0; i < count; i++)
            block->keys[i] = extend_key(block->keys[i], &columns[c], block->rows[i]);
    for (gsize i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): each key below the count was set. */
        guint64 hash = block->keys[i] * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
        block->slots[i] =
            keys_fit_prefilter(part) ? block->keys[i] : prefilter_slot(&part->prefilter, hash);
        __builtin_prefetch(prefilter_word(&part->prefilter, block->slots[i]));
    }
    block->count = count;
}

/* Returns how many rows fell into a slot that was already taken. */
static guint64 fill_prefilter(const HashPartition *part)
{
    guint64 repeats = 0;
    for (gsize first = 0; first < part->row_count; first += BLOCK_ROWS) {
        RowBlock block;
        load_block(&block, part, first);
        for (gsize i = 0; i < block.count; i++)
            repeats += prefilter_add(&part->prefilter, block.slots[i]);
    }
    return repeats;
}

/* Lists the rows that the prefilter lets through, and returns how many. */
static gsize list_candidates(KeyedRow *candidates, const HashPartition *part)
{
    gsize found = 0;
    for (gsize first = 0; first < part->row_count; first += BLOCK_ROWS) {
        RowBlock block;
        load_block(&block, part, first);
        for (gsize i = 0; i < block.count; i++) {
            candidates[found] = (KeyedRow){(gint64)block.keys[i], block.rows[i]};
            found += prefilter_may_repeat(&part->prefilter, block.slots[i]);
        }
    }
    return found;
}

/* Keeps the rows whose key repeats, and replaces each key by its group's number. Returns the count
 * of groups. */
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
static void order_for_files(KeyedRow *rows, gsize count, const KeyColumns *key_columns,
                            Budget *budget)
{
    bool has_files = false;
    for (guint c = 0; c < key_columns->count; c++)
        has_files |= key_columns->columns[c].codes->bytes.storage == BUFFER_IN_FILE;
    if (!has_files)
        return;
    swap_keys_and_rows(rows, count, budget);
    radix_sort(rows, count, budget);
    swap_keys_and_rows(rows, count, budget);
}

static guint64 count_among_candidates(const HashPartition *part, guint64 repeats)
{
    g_auto(Buffer) candidates = {.budget = part->budget};
    KeyedRow *rows =
        buffer_reserve(&candidates, sizeof *rows * (MIN(2 * repeats, part->row_count) + 1));
    gsize count = list_candidates(rows, part);
    gsize groups = regroup(rows, &count, part->budget);
    for (guint done = part->first_columns.count; count && done < part->column_count;) {
        KeyColumns key_columns =
            fit_columns(part->columns + done, part->column_count - done, groups);
        order_for_files(rows, count, &key_columns, part->budget);
        for (guint c = 0; c < key_columns.count; c++)
            FOR_EACH_INDEX (i, 0, count, part->budget)
                rows[i].key = (gint64)extend_key((guint64)rows[i].key, &key_columns.columns[c],
                                                 (gsize)rows[i].row);
        groups = regroup(rows, &count, part->budget);
        done += key_columns.count;
    }
    return count - groups;
}

/* The prefilter alone gives the exact count if its slots are the keys of whole rows. */
static void count_partition(void *parts, gsize number)
{
    HashPartition *part = (HashPartition *)parts + number;
    if (cancel_is_requested(part->budget->cancel))
        return;
    part->first_columns = fit_columns(part->columns, part->column_count, 1);
    part->prefilter =
        prefilter_new(prefilter_size_for(part->row_count / part->part_count), part->budget);
    guint64 repeats = fill_prefilter(part);
    bool is_exact = part->first_columns.count == part->column_count && keys_fit_prefilter(part);
    part->duplicates = !repeats || is_exact ? repeats : count_among_candidates(part, repeats);
    prefilter_clear(&part->prefilter);
}

guint64 duplicates_count(CodedColumn *columns, guint column_count, gsize row_count, guint threads,
                         Budget *budget)
{
    qsort(columns, column_count, sizeof *columns, compare_cardinality);
    gsize passes = prefilter_size_for(row_count) / (budget_working_memory(budget) / 2 + 1) + 1;
    guint count = (guint)MIN(threads * passes, row_count / ROWS_WORTH_A_THREAD + 1);
    g_autofree HashPartition *parts = g_new(HashPartition, count);
    for (guint i = 0; i < count; i++)
        parts[i] = (HashPartition){columns, column_count, row_count, i, count, .budget = budget};
    parallel_for(threads, count, count_partition, parts);
    guint64 duplicates = 0;
    for (guint i = 0; i < count; i++)
        duplicates += parts[i].duplicates;
    return duplicates;
}
