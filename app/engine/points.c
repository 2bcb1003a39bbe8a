/* A radix sort from the most significant digit. Each level spreads its buckets over the range
 * that its keys really span, so clustered keys cost few levels. Small buckets are left to one
 * insertion sort at the end. */
#include "points.h"

#include <string.h>

enum {
    MOST_BUCKET_BITS = 11,
    SMALL_BUCKET = 24,
};

static void insertion_sort(Point *points, gsize count)
{
    for (gsize i = 1; i < count; i++) {
        Point moved = points[i];
        gsize at = i;
        for (; at > 0 && points[at - 1].key > moved.key; at--)
            points[at] = points[at - 1];
        points[at] = moved;
    }
}

/* Copies the points to `out`, nearly sorted, and uses their old place as scratch. */
static void spread(Point *points, Point *out, gsize count)
{
    gint64 least = points[0].key;
    gint64 most = least;
    for (gsize i = 1; i < count; i++) {
        least = MIN(least, points[i].key);
        most = MAX(most, points[i].key);
    }
    int bits = MIN(MOST_BUCKET_BITS, (int)g_bit_storage(count));
    int shift = MAX(0, (int)g_bit_storage((guint64)most - (guint64)least) - bits);
    gsize buckets = (gsize)1 << bits;

    guint32 next[(1 << MOST_BUCKET_BITS) + 1];
    memset(next, 0, sizeof *next * (buckets + 1));
    for (gsize i = 0; i < count; i++)
        next[(((guint64)points[i].key - (guint64)least) >> shift) + 1]++;
    for (gsize bucket = 1; bucket < buckets; bucket++)
        next[bucket] += next[bucket - 1];
    for (gsize i = 0; i < count; i++)
        out[next[((guint64)points[i].key - (guint64)least) >> shift]++] = points[i];

    for (gsize bucket = 0, start = 0; shift && bucket < buckets; start = next[bucket++]) {
        gsize size = next[bucket] - start;
        if (size > SMALL_BUCKET) {
            spread(out + start, points, size);
            memcpy(out + start, points, sizeof *points * size);
        }
    }
}

void points_sort(Point *points, gsize count, Budget *budget)
{
    gsize ordered = 1;
    while (ordered < count && points[ordered - 1].key <= points[ordered].key)
        ordered++;
    if (ordered >= count)
        return;
    g_auto(Region) scratch = {.budget = budget};
    spread(points, region_reserve(&scratch, sizeof *points * count), count);
    memcpy(points, scratch.data, sizeof *points * count);
    insertion_sort(points, count);
}
