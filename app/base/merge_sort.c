/* Top down, so that short runs are sorted while their items are in the cache. Only the first half
 * of a run is set aside for merging. */
#include "merge_sort.h"

static void sort_run(const void **items, gsize count, const void **aside, GCompareDataFunc compare,
                     void *context, const CancelToken *cancel)
{
    if (count < 2 || cancel_is_requested(cancel))
        return;
    gsize half = count / 2;
    sort_run(items, half, aside, compare, context, cancel);
    sort_run(items + half, count - half, aside, compare, context, cancel);
    memcpy(aside, items, sizeof *items * half);
    for (gsize left = 0, right = half; left < half && !cancel_is_requested(cancel);) {
        const void **place = &items[left + right - half];
        bool takes_right = right < count && compare(items[right], aside[left], context) < 0;
        *place = takes_right ? items[right++] : aside[left++];
    }
}

void merge_sort(const void **items, gsize count, GCompareDataFunc compare, void *context,
                Budget *budget)
{
    g_auto(Buffer) aside = {.budget = budget};
    sort_run(items, count, buffer_reserve(&aside, sizeof *items * (count / 2)), compare, context,
             budget->cancel);
}
