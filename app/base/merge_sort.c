/* The sort works top down, so short runs are sorted while their items are in the cache. Only the
 * first half of a run is copied for merging. */
#include "merge_sort.h"

static void sort_run(const void **items, gsize count, const void **scratch,
                     GCompareDataFunc compare, void *context, Budget *budget)
{
    if (count < 2 || cancel_is_requested(budget->cancel))
        return;
    gsize half = count / 2;
    sort_run(items, half, scratch, compare, context, budget);
    sort_run(items + half, count - half, scratch, compare, context, budget);
    memcpy(scratch, items, sizeof *items * half);
    for (gsize left = 0, right = half; left < half && !cancel_is_requested(budget->cancel);) {
        budget_trim_at(budget, left + right);
        const void **place = &items[left + right - half];
        bool takes_right = right < count && compare(items[right], scratch[left], context) < 0;
        *place = takes_right ? items[right++] : scratch[left++];
    }
}

void merge_sort(const void **items, gsize count, GCompareDataFunc compare, void *context,
                Budget *budget)
{
    g_auto(Buffer) scratch = {.budget = budget};
    sort_run(items, count, buffer_reserve(&scratch, sizeof *items * (count / 2)), compare, context,
             budget);
}
