/* The groups of rows that agree in some columns. A row that agrees with no other can break
 * nothing, so it is left out. */
#pragma once

#include "profile/codes.h"

enum {
    CODED_TABLE_MAX_COLUMNS = 2000
};

/* Equal codes are equal values, and null is a value like any other. */
typedef struct {
    const Codes *columns; /* spelled out; some codes below a limit may be unused */
    guint column_count;
    gsize row_count; /* below 2^32 */
} CodedTable;

/* Puts the columns with the most codes first: they leave the fewest rows to split further. */
void coded_table_sort_by_variety(const CodedTable *table, guint *columns, guint count);

/* Gives each row the number of its group by all columns, counting from 0 in order of first
 * appearance. Returns the count of groups, here including those of one row. */
gsize partition_number_rows(const CodedTable *table, guint32 *numbers, Budget *budget);

typedef struct {
    Buffer rows;   /* of guint32: group after group, ascending within each */
    Buffer starts; /* of guint32: where each group begins in `rows`, and where the last ends */
    guint32 group_count;
} Partition;

void partition_clear(Partition *partition);

/* As buffer_spill does. */
void partition_spill(Partition *partition);

/* Some consecutive groups of a partition. Group g is rows[starts[g]] up to rows[starts[g + 1]]. */
typedef struct {
    const guint32 *rows;
    const guint32 *starts;
    guint32 group_count;
} Stretch;

static inline guint32 stretch_row_count(const Stretch *stretch)
{
    return stretch->starts[stretch->group_count] - stretch->starts[0];
}

/* The partitions by the first column of a list, by the first two, and so on. Each is worked out
 * only as far as it is read, and kept for the next list that begins alike. For one thread. */
typedef struct Trail Trail;

/* The partitions that many trails can share. */
typedef struct {
    Partition whole;    /* by no column */
    Partition *singles; /* by each column; NULL leaves those to the trail */
} Trailhead;

/* Fills in `whole`. */
void trailhead_init(Trailhead *head, gsize row_count, Budget *budget);
void trailhead_clear(Trailhead *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trailhead, trailhead_clear)

Trail *trail_new(const CodedTable *table, const Trailhead *head);
void trail_free(Trail *trail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trail, trail_free)

/* Chooses the partition to read. No column may be listed twice. */
void trail_follow(Trail *trail, const guint *columns, guint count);

/* The same, in the order that is quickest when no other list is to follow. */
void trail_follow_quickest(Trail *trail, const guint *columns, guint count);

/* Yields the groups from `*next_group` on, and advances it; false after the last. The stretch
 * lasts until the trail is next used. */
bool trail_read(Trail *trail, guint32 *next_group, Stretch *stretch);

/* Works out the whole partition by one column, for the caller to own. */
Partition trail_take_single(Trail *trail, guint column);
