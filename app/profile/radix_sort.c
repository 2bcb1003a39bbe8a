/* A radix sort from the most significant digit. Each level spreads its buckets over the range
 * that its keys really span, so clustered keys cost few levels.
 *
 * Large runs are split in place, which needs no second array of their size. Runs that fit the cache
 * are spread through a scratch array, and their small buckets left to one insertion sort. */
#include "radix_sort.h"

#include "base/pager.h"

#include <string.h>

enum {
    IN_PLACE_BITS = 8,
    IN_FILE_BITS = 5, /* each place that is written at keeps one of the pager's chunks open */
    MAX_BUCKET_BITS = 11,
    CACHED_RUN = 1 << 15,
    SMALL_BUCKET = 24,
};

/* How one level maps keys to buckets. With a shift of 0, each bucket holds one key. */
typedef struct {
    guint64 least;
    int shift;
    gsize count;
} Buckets;

static inline gsize bucket_of(Buckets buckets, SortEntry point)
{
    return ((guint64)point.key - buckets.least) >> buckets.shift;
}

/* Also writes where each bucket starts, and after them where the last one ends. */
static Buckets plan_buckets(const SortEntry *points, gsize count, int bits, guint32 *starts)
{
    gint64 least = points[0].key;
    gint64 most = least;
    for (gsize i = 1; i < count; i++) {
        least = MIN(least, points[i].key);
        most = MAX(most, points[i].key);
    }
    int range_bits = (int)g_bit_storage((guint64)most - (guint64)least);
    Buckets buckets = {(guint64)least, MAX(0, range_bits - bits), (gsize)1 << bits};
    memset(starts, 0, sizeof *starts * (buckets.count + 1));
    for (gsize i = 0; i < count; i++)
        starts[bucket_of(buckets, points[i]) + 1]++;
    for (gsize bucket = 1; bucket <= buckets.count; bucket++)
        starts[bucket] += starts[bucket - 1];
    return buckets;
}

/* Leaves the points nearly sorted. */
static void spread(SortEntry *points, gsize count, SortEntry *scratch)
{
    guint32 next[(1 << MAX_BUCKET_BITS) + 1];
    Buckets buckets =
        plan_buckets(points, count, MIN(MAX_BUCKET_BITS, (int)g_bit_storage(count)), next);
    for (gsize i = 0; i < count; i++)
        scratch[next[bucket_of(buckets, points[i])]++] = points[i];
    memcpy(points, scratch, sizeof *points * count);
    for (gsize bucket = 0, start = 0; buckets.shift && bucket < buckets.count;
         start = next[bucket++])
        if (next[bucket] - start > SMALL_BUCKET)
            spread(points + start, next[bucket] - start, scratch);
}

static void insertion_sort(SortEntry *points, gsize count)
{
    for (gsize i = 1; i < count; i++) {
        SortEntry moved = points[i];
        gsize at = i;
        for (; at > 0 && points[at - 1].key > moved.key; at--)
            points[at] = points[at - 1];
        points[at] = moved;
    }
}

/* Sends each stray point home, and leaves the one that it displaces for a later sweep. Unlike
 * following the chain of displaced points, that lets the cache misses overlap. */
static void partition(SortEntry *points, Buckets buckets, const guint32 *starts)
{
    guint32 next[1 << IN_PLACE_BITS];
    memcpy(next, starts, sizeof next);
    for (bool has_strays = true; has_strays;) {
        has_strays = false;
        for (gsize bucket = 0; bucket < buckets.count; bucket++) {
            for (gsize i = next[bucket], end = starts[bucket + 1]; i < end; i++) {
                SortEntry stray = points[i];
                SortEntry *home = &points[next[bucket_of(buckets, stray)]++];
                points[i] = *home;
                *home = stray;
            }
            has_strays |= next[bucket] < starts[bucket + 1];
        }
    }
}

static void sort_run(SortEntry *points, gsize count, SortEntry *scratch)
{
    if (count <= CACHED_RUN) {
        if (count > SMALL_BUCKET)
            spread(points, count, scratch);
        insertion_sort(points, count);
        return;
    }
    guint32 starts[(1 << IN_PLACE_BITS) + 1];
    Buckets buckets =
        plan_buckets(points, count, pager_has(points) ? IN_FILE_BITS : IN_PLACE_BITS, starts);
    partition(points, buckets, starts);
    for (gsize bucket = 0; buckets.shift && bucket < buckets.count; bucket++)
        sort_run(points + starts[bucket], starts[bucket + 1] - starts[bucket], scratch);
}

void radix_sort(SortEntry *points, gsize count)
{
    gsize ordered = 1;
    while (ordered < count && points[ordered - 1].key <= points[ordered].key)
        ordered++;
    if (ordered >= count)
        return;
    g_autofree SortEntry *scratch = g_new(SortEntry, MIN(count, CACHED_RUN));
    sort_run(points, count, scratch);
}
