/* A table's rows, grouped by the values of some columns, and what can be asked of such groups. */
#pragma once

#include "base/row_set.h"
#include "encoded_column.h"

typedef struct {
    Buffer of_row; /* of guint32 */
    gsize row_count;
    gsize limit; /* above every group's number; some numbers may have no row */
} Groups;

static inline guint32 groups_get(const Groups *groups, gsize row)
{
    return ((const guint32 *)groups->of_row.data)[row];
}

/* With no columns, all rows are one group. Null equals null. */
Groups *groups_new(EncodedColumn *const *columns, guint count, gsize row_count, Budget *budget);
void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

/* Groups two tables by `count` columns of each, so that equal values get the same number in both.
 */
void groups_join(Groups *sides[2], EncodedColumn *const *const columns[2], guint count);

/* A block with a zero for each group, and one more. */
guint32 *groups_new_array(const Groups *groups);

/* Such a block, of how many of these rows each group has. */
guint32 *groups_count(const Groups *groups, const RowSet *rows);

/* The functions below look at the rows of `scope` alone. */

/* The rows of the groups for which `counts` is not 0. */
RowSet *groups_select(const Groups *groups, const RowSet *scope, const guint32 *counts);

/* The rows beyond each group's first. */
RowSet *groups_repeats(const Groups *groups, const RowSet *scope);

/* The rows outside their group's largest part. Each part must lie in one group. */
RowSet *groups_dissenters(const Groups *groups, const RowSet *scope, const Groups *parts);

/* The rows whose value is below that of the row before them in their group; or with `is_strict`,
 * not above it. Each must have a value. */
RowSet *groups_out_of_order(const Groups *groups, const RowSet *scope, const EncodedColumn *column,
                            bool is_strict);

/* By group, the exact sum of a column of numbers; NULL where it has none. */
GPtrArray *groups_sum(const Groups *groups, const RowSet *scope, const EncodedColumn *column);

/* Numbers the groups anew, in the order in which they first appear. */
void groups_renumber(Groups *groups);

/* Writes the rows, group after group. Returns a block of where each begins, and then the end. */
guint32 *groups_list(const Groups *groups, const RowSet *scope, guint32 *rows);

/* The largest groups, as Violations: most rows first, and then by their first rows. */
GArray *groups_commonest(const Groups *groups, const RowSet *scope, guint most);
