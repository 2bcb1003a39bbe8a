/* Counts one column's codes within each group of a stretch, in time proportional to its rows. */
#pragma once

#include "partition.h"

/* Start from group_counter_new. */
typedef struct {
    Buffer code_room, first_room, count_room;
    const guint32 *codes; /* of the stretch's rows, in their order */
    guint32 *firsts;      /* where in the group each distinct code first occurs, ascending */
    guint32 *counts;      /* by code; whoever counts must put them back to zero */
} GroupCounter;

GroupCounter group_counter_new(Budget *budget);
void group_counter_clear(GroupCounter *census);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupCounter, group_counter_clear)

/* Fetches all the stretch's codes in one go, so that the cache misses overlap. */
void group_counter_gather(GroupCounter *census, const Codes *column, const Stretch *stretch);

/* Counts one group's part of the gathered codes. Returns how many are distinct. */
static inline guint32 group_counter_count(const GroupCounter *census, const guint32 *codes,
                                          guint32 size)
{
    guint32 distinct = 0;
    for (guint32 i = 0; i < size; i++) {
        census->firsts[distinct] = i;
        distinct += census->counts[codes[i]]++ == 0;
    }
    return distinct;
}

static inline bool group_counter_is_mixed(const guint32 *codes, guint32 size)
{
    return memcmp(codes, codes + 1, sizeof *codes * (size - 1)) != 0;
}
