/* The partition by a list of columns comes from the partition by all except the last. Each of its
 * groups is split by a counting sort on the last column's codes. Groups split independently of each
 * other. So a reader pulls them through all levels a chunk at a time, and a reader that stops early
 * pays for no more.
 *
 * Group numbers are computed directly from the codes while the possible combinations are few.
 * Otherwise they are read off the partition. */
#include "groups.h"

#include "equality.h"
#include "profile/duplicates.h"
#include "values/decimal.h"

enum {
    CHUNK_ROWS = 1024, /* a chunk ends with the group that reaches this */
    LARGE_GROUP_ROWS = 1 << 16,
    COUNTING_BYTES_PER_ROW = 16,
    FEW_COMBINATIONS = 1 << 12, /* an array of this length is small beside any table */
};

static int compare_cardinality(const void *a, const void *b, void *table)
{
    const Codes *columns = ((const CodedTable *)table)->columns;
    gsize first = columns[*(const guint *)a].limit;
    gsize second = columns[*(const guint *)b].limit;
    return (first < second) - (first > second);
}

void coded_table_sort_by_cardinality(const CodedTable *table, guint *columns, guint count)
{
    g_qsort_with_data(columns, (int)count, sizeof *columns, compare_cardinality, (void *)table);
}

bool group_list_read(const GroupList *list, guint32 *next, GroupList *chunk)
{
    guint32 available = list->group_count - *next;
    if (!available)
        return false;
    const guint32 *starts = list->starts + *next;
    guint32 count = 1;
    while (count < available && starts[count] - starts[0] < CHUNK_ROWS)
        count++;
    *chunk = (GroupList){list->rows, starts, count};
    *next += count;
    return true;
}

static inline guint32 count_rows(const GroupList *list)
{
    return list->starts[list->group_count] - list->starts[0];
}

CodeCounter code_counter_new(Budget *budget)
{
    Buffer empty = {.budget = budget};
    return (CodeCounter){.code_buffer = empty, .first_buffer = empty, .count_buffer = empty};
}

void code_counter_clear(CodeCounter *counter)
{
    buffer_clear(&counter->code_buffer);
    buffer_clear(&counter->first_buffer);
    buffer_clear(&counter->count_buffer);
}

void code_counter_gather(CodeCounter *counter, const Codes *column, const GroupList *chunk)
{
    const guint32 *rows = chunk->rows + chunk->starts[0];
    gsize count = count_rows(chunk);
    guint32 *codes = buffer_reserve(&counter->code_buffer, sizeof *codes * count);
    const Codes unaliased = *column; /* lets the compiler test the width outside the loop */
    FOR_EACH_INDEX (i, 0, count, counter->code_buffer.budget)
        codes[i] = codes_get(&unaliased, rows[i]);
    counter->codes = codes;
    counter->firsts = buffer_reserve(&counter->first_buffer, sizeof(guint32) * count);
    counter->counts = buffer_reserve(&counter->count_buffer, sizeof(guint32) * column->limit);
    /* A large group is counted in one go, so the memory for that is freed beforehand. */
    if (count > LARGE_GROUP_ROWS)
        budget_trim_for(counter->code_buffer.budget, count * COUNTING_BYTES_PER_ROW);
}

/* Partitions */

static Partition partition_new(Budget *budget)
{
    return (Partition){.rows.budget = budget, .starts.budget = budget};
}

Partition partition_of_all_rows(gsize row_count, Budget *budget)
{
    Partition partition = partition_new(budget);
    guint32 *rows = buffer_reserve_all(&partition.rows, sizeof *rows * row_count);
    guint32 *starts = buffer_reserve(&partition.starts, sizeof *starts * 2);
    FOR_EACH_INDEX (row, 0, row_count, budget)
        rows[row] = (guint32)row;
    starts[1] = (guint32)row_count;
    partition.group_count = row_count > 1;
    return partition;
}

void partition_spill(Partition *partition)
{
    buffer_spill(&partition->rows);
    buffer_spill(&partition->starts);
}

void partition_clear(Partition *partition)
{
    buffer_clear(&partition->rows);
    buffer_clear(&partition->starts);
}

static inline bool partition_read(const Partition *partition, guint32 *next, GroupList *chunk)
{
    GroupList list = {partition->rows.data, partition->starts.data, partition->group_count};
    budget_trim(partition->rows.budget);
    return group_list_read(&list, next, chunk);
}

/* Appends the parts of one group to `finer`, which must have space for its rows and one more. */
static inline void split_group(Partition *finer, const CodeCounter *counter, const guint32 *rows,
                               const guint32 *codes, guint32 size)
{
    guint32 *placed = finer->rows.data;
    guint32 *starts = finer->starts.data;
    guint32 group_count = finer->group_count;
    guint32 end = starts[group_count];
    if (size == 2) {
        memcpy(placed + end, rows, 2 * sizeof *rows);
        starts[group_count + 1] = end + 2;
        finer->group_count += codes[0] == codes[1];
        return;
    }
    /* Each code's count is replaced by the position of its next row. A row that is alone with its
     * code is written past all the others, and so is dropped. */
    guint32 *positions = counter->counts;
    guint32 distinct = code_counter_count(counter, codes, size);
    guint32 discard = end + size;
    for (guint32 i = 0; i < distinct; i++) {
        guint32 *position = &positions[codes[counter->firsts[i]]];
        guint32 count = *position;
        guint32 if_kept = -(guint32)(count > 1); /* a mask, because a branch is unpredictable */
        *position = (end & if_kept) | (discard & ~if_kept);
        end += count & if_kept;
        starts[group_count + 1] = end;
        group_count += count > 1;
    }
    if (group_count > finer->group_count)
        for (guint32 i = 0; i < size; i++)
            placed[positions[codes[i]]++] = rows[i];
    for (guint32 i = 0; i < distinct; i++)
        positions[codes[counter->firsts[i]]] = 0;
    finer->group_count = group_count;
}

static void split_chunk(Partition *finer, CodeCounter *counter, const Codes *column,
                        const GroupList *chunk)
{
    gsize added = count_rows(chunk);
    const guint32 *starts =
        buffer_reserve(&finer->starts, sizeof *starts * (finer->group_count + added / 2 + 2));
    buffer_reserve(&finer->rows, sizeof(guint32) * (starts[finer->group_count] + added + 1));
    code_counter_gather(counter, column, chunk);
    const guint32 *codes = counter->codes;
    for (guint32 g = 0; g < chunk->group_count; g++) {
        guint32 size = chunk->starts[g + 1] - chunk->starts[g];
        split_group(finer, counter, chunk->rows + chunk->starts[g], codes, size);
        codes += size;
    }
}

Partition partition_split(const Partition *coarse, const Codes *column, CodeCounter *counter)
{
    Partition finer = partition_new(coarse->rows.budget);
    GroupList chunk;
    for (guint32 next = 0; partition_read(coarse, &next, &chunk);)
        split_chunk(&finer, counter, column, &chunk);
    return finer;
}

/* The partition by the first few columns of the selected list. */
typedef struct {
    guint column;            /* the last of those columns */
    const Partition *shared; /* if not NULL, it is used in place of `own` */
    Partition own;
    guint32 next_to_split; /* among the groups of the level before */
} CacheLevel;

struct PartitionCache {
    const CodedTable *table;
    const Partition *by_column;
    CodeCounter counter;
    guint depth;         /* the length of the selected list */
    CacheLevel levels[]; /* levels[n] has the partition by n columns */
};

PartitionCache *partition_cache_new(const CodedTable *table, const Partition *base,
                                    const Partition *by_column)
{
    Budget *budget = base->rows.budget;
    PartitionCache *cache =
        g_malloc0(sizeof *cache + sizeof(CacheLevel) * (table->column_count + 1));
    *cache = (PartitionCache){table, by_column, code_counter_new(budget), 0};
    for (guint i = 0; i <= table->column_count; i++)
        cache->levels[i].own = partition_new(budget);
    cache->levels[0].shared = base;
    return cache;
}

void partition_cache_free(PartitionCache *cache)
{
    for (guint i = 0; i <= cache->table->column_count; i++)
        partition_clear(&cache->levels[i].own);
    code_counter_clear(&cache->counter);
    g_free(cache);
}

void partition_cache_select(PartitionCache *cache, const guint *columns, guint count)
{
    g_assert(count <= cache->table->column_count);
    guint kept = 0;
    while (kept < MIN(count, cache->depth) && cache->levels[kept + 1].column == columns[kept])
        kept++;
    for (guint i = kept; i < count; i++) {
        CacheLevel *level = &cache->levels[i + 1];
        level->column = columns[i];
        level->shared = i == 0 && cache->by_column ? &cache->by_column[columns[i]] : NULL;
        level->own.group_count = level->next_to_split = 0;
    }
    cache->depth = count;
}

void partition_cache_select_once(PartitionCache *cache, const guint *columns, guint count)
{
    g_autofree guint *sorted = g_memdup2(columns, sizeof *columns * count);
    coded_table_sort_by_cardinality(cache->table, sorted, count);
    partition_cache_select(cache, sorted, count);
}

/* When the reader has caught up with a level, this splits more chunks of the level before. */
static bool read_level(PartitionCache *cache, CacheLevel *level, guint32 *next, GroupList *chunk)
{
    while (!level->shared && *next == level->own.group_count &&
           read_level(cache, level - 1, &level->next_to_split, chunk))
        split_chunk(&level->own, &cache->counter, &cache->table->columns[level->column], chunk);
    return partition_read(level->shared ? level->shared : &level->own, next, chunk);
}

bool partition_cache_read(PartitionCache *cache, guint32 *next, GroupList *chunk)
{
    return read_level(cache, &cache->levels[cache->depth], next, chunk);
}

/* Group numbers */

static Groups *groups_allocate(gsize row_count, gsize limit, Budget *budget)
{
    Groups *groups = g_new(Groups, 1);
    *groups = (Groups){{.budget = budget}, row_count, limit};
    buffer_reserve_all(&groups->of_row, sizeof(guint32) * row_count);
    return groups;
}

/* Numbers the groups by all columns in the order of their first rows. Returns their count. */
static gsize number_by_partition(const CodedTable *table, guint32 *numbers, Budget *budget)
{
    g_auto(Partition) all_rows = partition_of_all_rows(table->row_count, budget);
    g_autoptr(PartitionCache) cache = partition_cache_new(table, &all_rows, NULL);
    g_autofree guint *columns = g_new(guint, table->column_count);
    for (guint i = 0; i < table->column_count; i++)
        columns[i] = i;
    partition_cache_select_once(cache, columns, table->column_count);

    /* Each row first points to the first row of its group, and then copies that row's number. */
    FOR_EACH_INDEX (row, 0, table->row_count, budget)
        numbers[row] = (guint32)row;
    GroupList chunk;
    for (guint32 next = 0; partition_cache_read(cache, &next, &chunk);)
        for (guint32 g = 0; g < chunk.group_count; g++)
            for (guint32 i = chunk.starts[g] + 1; i < chunk.starts[g + 1]; i++)
                numbers[chunk.rows[i]] = chunk.rows[chunk.starts[g]];
    guint32 group_count = 0;
    FOR_EACH_INDEX (row, 0, table->row_count, budget)
        numbers[row] = numbers[row] == row ? group_count++ : numbers[numbers[row]];
    return group_count;
}

static Groups *number_rows(const CodedTable *table, Budget *budget)
{
    double combinations = 1;
    for (guint i = 0; i < table->column_count; i++)
        combinations *= (double)table->columns[i].limit;
    Groups *groups = groups_allocate(table->row_count, 1, budget);
    guint32 *of_row = groups->of_row.data;
    if (table->column_count > 1 && combinations > (double)MAX(table->row_count, FEW_COMBINATIONS)) {
        groups->limit = number_by_partition(table, of_row, budget);
        return groups;
    }
    /* A row's codes are the digits of its group's number. */
    for (guint i = 0; i < table->column_count; i++) {
        const Codes column = table->columns[i];
        FOR_EACH_INDEX (row, 0, table->row_count, budget)
            of_row[row] = of_row[row] * (guint32)column.limit + codes_get(&column, row);
        groups->limit *= column.limit;
    }
    return groups;
}

Groups *groups_by_columns(const LoadedTable *table, const ColumnList *columns)
{
    g_autofree Codes *values = g_new(Codes, columns->count);
    for (guint i = 0; i < columns->count; i++)
        values[i] = *encoded_column_values(table_column(table, columns, i));
    return number_rows(&(CodedTable){values, columns->count, table->row_count}, table->budget);
}

/* Returns the rows of one column followed by those of the other, with one code for equal values. */
static Codes concatenate_columns(const EncodedColumn *first, const EncodedColumn *second)
{
    Budget *budget = encoded_column_budget(first);
    Equality equality = equality_between(&first->column_type, &second->column_type);
    const EncodedColumn *sides[] = {first, second};
    g_autoptr(GString) scratch = g_string_new(NULL);
    /* The builder gets a row for each code of either side, except the code of null. */
    g_auto(DictionaryBuilder) common;
    dictionary_builder_init(&common, budget, BUILDER_USUAL_CONCURRENCY);
    for (int side = 0; side < 2; side++) {
        const Dictionary *dictionary = &sides[side]->dictionary;
        ColumnForms forms = {sides[side], equality, side, scratch};
        common.expected_rows = common.row_count + dictionary->size;
        dictionary_builder_add_normalized(&common, dictionary, column_forms_append, &forms);
    }
    dictionary_builder_complete(&common);

    Codes both = {.bytes.budget = budget};
    gsize limit = common.dictionary.size;
    dictionary_clear(&common.dictionary);
    buffer_reserve(&both.bytes,
                   (first->codes.count + second->codes.count) * (gsize)codes_width_for(limit));
    for (gsize side = 0, taken = 0; side < 2; side++) {
        AUTO_ARRAY guint32 *map = encoded_column_new_array(sides[side], sizeof *map);
        FOR_EACH_INDEX (code, 1, sides[side]->dictionary.size, budget)
            map[code] = codes_get(&common.codes, taken++);
        codes_append_mapped(&both, &sides[side]->codes, map, limit);
    }
    return both;
}

void groups_join(Groups *sides[2], const LoadedTable *first, const ColumnList *first_columns,
                 const LoadedTable *second, const ColumnList *second_columns)
{
    Budget *budget = first->budget;
    guint count = first_columns->count;
    g_autofree Codes *both = g_new(Codes, count);
    for (guint i = 0; i < count; i++)
        both[i] = concatenate_columns(table_column(first, first_columns, i),
                                      table_column(second, second_columns, i));
    sides[0] = number_rows(&(CodedTable){both, count, both[0].count}, budget);
    for (guint i = 0; i < count; i++)
        buffer_clear(&both[i].bytes);
    sides[0]->row_count = first->row_count;
    sides[1] = groups_allocate(second->row_count, sides[0]->limit, budget);
    buffer_write(&sides[1]->of_row, 0, (guint32 *)sides[0]->of_row.data + sides[0]->row_count,
                 sizeof(guint32) * sides[1]->row_count);
}

void groups_free(Groups *groups)
{
    buffer_clear(&groups->of_row);
    g_free(groups);
}

guint64 groups_count_duplicates(const LoadedTable *table, const ColumnList *columns)
{
    g_autofree CodedColumn *coded = g_new(CodedColumn, columns->count);
    for (guint i = 0; i < columns->count; i++) {
        const EncodedColumn *column = table_column(table, columns, i);
        coded[i] = (CodedColumn){&column->codes, &column->canonical};
    }
    return duplicates_count(coded, columns->count, table->row_count, table->threads, table->budget);
}

guint32 *groups_new_array(const Groups *groups)
{
    return array_new(groups->of_row.budget, sizeof(guint32) * (groups->limit + 1));
}

void groups_renumber(Groups *groups)
{
    AUTO_ARRAY guint32 *numbers = groups_new_array(groups); /* from 1, with 0 for none yet */
    guint32 *of_row = groups->of_row.data;
    groups->limit = 0;
    FOR_EACH_INDEX (row, 0, groups->row_count, groups->of_row.budget) {
        guint32 *number = &numbers[of_row[row]];
        *number = *number ? *number : (guint32)++groups->limit;
        of_row[row] = *number - 1;
    }
}

guint32 *groups_count(const Groups *groups, const RowSet *scope)
{
    guint32 *counts = groups_new_array(groups);
    FOR_EACH_ROW_TRIMMING (row, scope, groups->of_row.budget)
        counts[groups_get(groups, row)]++;
    return counts;
}

guint32 *groups_list(const Groups *groups, const RowSet *scope, guint32 *rows)
{
    guint32 *next = groups_count(groups, scope);
    FOR_EACH_INDEX (group, 1, groups->limit + 1, groups->of_row.budget)
        next[group] += next[group - 1];
    for (gsize row = groups->row_count; row-- > 0; budget_trim_at(groups->of_row.budget, row))
        if (row_set_has(scope, row))
            rows[--next[groups_get(groups, row)]] = (guint32)row;
    return next;
}

RowSet *groups_select(const Groups *groups, const RowSet *scope, const guint32 *counts)
{
    RowSet *selected = row_set_new(groups->row_count);
    FOR_EACH_ROW_TRIMMING (row, scope, groups->of_row.budget)
        row_set_put(selected, row, counts[groups_get(groups, row)]);
    return selected;
}

RowSet *groups_repeats(const Groups *groups, const RowSet *scope)
{
    RowSet *repeats = row_set_new(groups->row_count);
    g_autofree RowSet *seen = row_set_new(groups->limit);
    FOR_EACH_ROW_TRIMMING (row, scope, groups->of_row.budget) {
        row_set_put(repeats, row, row_set_has(seen, groups_get(groups, row)));
        row_set_put(seen, groups_get(groups, row), true);
    }
    return repeats;
}

RowSet *groups_out_of_order(const Groups *groups, const RowSet *scope, const EncodedColumn *column,
                            bool is_strict)
{
    RowSet *out_of_order = row_set_new(groups->row_count);
    AUTO_ARRAY guint32 *last_codes = groups_new_array(groups);
    FOR_EACH_ROW_TRIMMING (row, scope, groups->of_row.budget) {
        guint32 *last = &last_codes[groups_get(groups, row)];
        guint32 code = codes_get(encoded_column_values(column), row);
        int order = !*last ? 1 : (code == *last ? 0 : encoded_column_compare(column, code, *last));
        row_set_put(out_of_order, row, order < (int)is_strict);
        *last = code;
    }
    return out_of_order;
}

static void add_to_sum(DecimalSum *sum, const EncodedColumn *column, guint32 code, guint32 rows)
{
    if (!encoded_column_has_value(column, code))
        return;
    Number number = parsed_column_number(column->parsed, code, &(RawText){""});
    if (!(number.traits & NUMBER_IS_INFINITE))
        decimal_sum_add(sum, &number, rows);
}

GPtrArray *groups_sum(const Groups *groups, const RowSet *scope, const EncodedColumn *column)
{
    AUTO_ARRAY guint32 *rows =
        array_new(groups->of_row.budget, sizeof *rows * row_set_count(scope));
    AUTO_ARRAY guint32 *starts = groups_list(groups, scope, rows);
    AUTO_ARRAY guint32 *counts = encoded_column_new_array(column, sizeof *counts);
    GPtrArray *sums = g_ptr_array_new_full((guint)groups->limit, g_free);
    for (gsize group = 0; group < groups->limit; group++) {
        /* The group's distinct codes overwrite its rows, so that each number is parsed once. */
        guint32 *codes = rows + starts[group];
        guint32 distinct = 0;
        for (guint32 i = starts[group]; i < starts[group + 1]; i++) {
            budget_trim_at(groups->of_row.budget, i);
            codes[distinct] = codes_get(&column->codes, rows[i]);
            distinct += counts[codes[distinct]]++ == 0;
        }
        DecimalSum sum = {0};
        for (guint32 i = 0; i < distinct; i++) {
            add_to_sum(&sum, column, codes[i], counts[codes[i]]);
            counts[codes[i]] = 0;
        }
        g_ptr_array_add(sums, sum.places ? decimal_sum_finish(&sum, 0) : NULL);
    }
    return sums;
}
