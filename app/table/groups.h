/* Groups a table's rows by the values of some columns. Null equals null.
 *
 * A grouping comes in two shapes. A Partition lists the rows of each group, and is worked out only
 * as far as it is read. It suits searches, which try many sets of columns and give up on most of
 * them early. Groups holds the group number of each row, and suits rules and selections. */
#pragma once

#include "table.h"

enum {
    CODED_TABLE_MAX_COLUMNS = 2000
};

/* All that grouping needs of a table. Equal codes are equal values. */
typedef struct {
    const Codes *columns; /* readable by codes_get; some codes below a limit may be unused */
    guint column_count;
    gsize row_count; /* below 2^32 */
} CodedTable;

/* Sorts positions so that the columns with the most codes come first. Grouping by those first
 * leaves the fewest rows to split further. */
void coded_table_sort_by_cardinality(const CodedTable *table, guint *columns, guint count);

/* A view of consecutive groups. Group g has the rows from rows[starts[g]] up to
 * rows[starts[g + 1]], in ascending order. */
typedef struct {
    const guint32 *rows;
    const guint32 *starts;
    guint32 group_count;
} GroupList;

/* Takes a chunk of about a thousand rows from the group `*next` on, and advances `*next`. Returns
 * false if no group is left. */
bool group_list_read(const GroupList *list, guint32 *next, GroupList *chunk);

/* Counts one column's codes within each group of a chunk, in time proportional to its rows. */
typedef struct {
    const guint32 *codes; /* of the chunk's rows, in their order */
    guint32 *firsts;      /* where in the group each distinct code first occurs, ascending */
    guint32 *counts;      /* by code; whoever counts a group must set them back to zero */
    Buffer code_buffer, first_buffer, count_buffer;
} CodeCounter;

CodeCounter code_counter_new(Budget *budget);

/* Frees the counter's memory, and leaves it usable. */
void code_counter_clear(CodeCounter *counter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CodeCounter, code_counter_clear)

/* Fetches the codes of all the chunk's rows in one go, so that the cache misses overlap. */
void code_counter_gather(CodeCounter *counter, const Codes *column, const GroupList *chunk);

/* Counts one group's part of the gathered codes. Returns how many of them are distinct. */
static inline guint32 code_counter_count(const CodeCounter *counter, const guint32 *codes,
                                         guint32 size)
{
    guint32 distinct = 0;
    for (guint32 i = 0; i < size; i++) {
        counter->firsts[distinct] = i;
        distinct += counter->counts[codes[i]]++ == 0;
    }
    return distinct;
}

/* The groups that have more than one row. A row that agrees with no other can violate no key or
 * dependency, so it is left out. The literature calls this a stripped partition. */
typedef struct {
    Buffer rows;   /* of guint32, as in a GroupList */
    Buffer starts; /* of guint32, as in a GroupList */
    guint32 group_count;
} Partition;

/* Returns the partition by no columns, in which all rows are one group. */
Partition partition_of_all_rows(gsize row_count, Budget *budget);

/* Returns the partition by the columns of `coarse` and one more. */
Partition partition_split(const Partition *coarse, const Codes *column, CodeCounter *counter);

/* Moves a large partition to temporary files. */
void partition_spill(Partition *partition);

void partition_clear(Partition *partition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Partition, partition_clear)

/* Keeps the partitions by the first column of a list, by the first two, and so on. Each is worked
 * out only as far as it is read, and is reused for the next list that begins alike. A cache is for
 * one thread. */
typedef struct PartitionCache PartitionCache;

/* All partitions are split from `base`. `by_column` is NULL, or holds `base` split by each column.
 * Several caches may share both, which must outlive them. */
PartitionCache *partition_cache_new(const CodedTable *table, const Partition *base,
                                    const Partition *by_column);
void partition_cache_free(PartitionCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PartitionCache, partition_cache_free)

/* Selects the partition to read. No column may be listed twice. */
void partition_cache_select(PartitionCache *cache, const guint *columns, guint count);

/* Selects a partition, and splits by its columns in the quickest order. This is best when no
 * similar list will follow. */
void partition_cache_select_once(PartitionCache *cache, const guint *columns, guint count);

/* Reads the selected partition as group_list_read reads a list. The chunk is valid until the cache
 * is next used. */
bool partition_cache_read(PartitionCache *cache, guint32 *next, GroupList *chunk);

typedef struct {
    Buffer of_row; /* of guint32: the group number of each row */
    gsize row_count;
    gsize limit; /* above every group number; some numbers may have no row */
} Groups;

static inline guint32 groups_get(const Groups *groups, gsize row)
{
    return ((const guint32 *)groups->of_row.data)[row];
}

/* Groups a table by some of its loaded columns. With no columns, all rows are one group. */
Groups *groups_by_columns(const LoadedTable *table, const ColumnList *columns);

/* Groups two tables by equally many columns of each, of which there must be at least one. Rows that
 * are equal by equality.h get the same number on both sides. */
void groups_join(Groups *sides[2], const LoadedTable *first, const ColumnList *first_columns,
                 const LoadedTable *second, const ColumnList *second_columns);

void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

/* Counts the rows that repeat an earlier row in some loaded columns. This needs no group numbers,
 * and so is much quicker than grouping. */
guint64 groups_count_duplicates(const LoadedTable *table, const ColumnList *columns);

/* Renumbers the groups in the order of their first rows. */
void groups_renumber(Groups *groups);

/* Returns an array with a zero for each group, and one more. Free it with array_free. */
guint32 *groups_new_array(const Groups *groups);

/* The functions below look only at the rows of `scope`. */

/* Returns how many rows each group has, in an array as from groups_new_array. */
guint32 *groups_count(const Groups *groups, const RowSet *scope);

/* Writes the rows, group after group. Returns where each group begins, and where the last one ends,
 * in an array as from groups_new_array. */
guint32 *groups_list(const Groups *groups, const RowSet *scope, guint32 *rows);

/* Returns the rows of the groups for which `counts` is not 0. */
RowSet *groups_select(const Groups *groups, const RowSet *scope, const guint32 *counts);

/* Returns all rows except the first of each group. */
RowSet *groups_repeats(const Groups *groups, const RowSet *scope);

/* Returns the rows whose value is below that of the previous row of their group. With `is_strict`,
 * an equal value counts too. No row may be null or invalid. */
RowSet *groups_out_of_order(const Groups *groups, const RowSet *scope, const EncodedColumn *column,
                            bool is_strict);

/* Returns each group's exact sum of a column of numbers, as text. A group without numbers gets
 * NULL. */
GPtrArray *groups_sum(const Groups *groups, const RowSet *scope, const EncodedColumn *column);
