/* Entries are collected until there are k of them. From then on they form a binary heap with the
 * worst entry at its root, which a better newcomer replaces. */
#include "top_k.h"

void top_k_init(TopK *top, const Dictionary *dictionary, guint k, guint64 frequent)
{
    *top = (TopK){dictionary, g_array_new(false, false, sizeof(TopKEntry)), k, frequent, {0}};
}

void top_k_clear(TopK *top)
{
    g_clear_pointer(&top->kept, g_array_unref);
}

void top_k_restart(TopK *top)
{
    if (top->kept->len)
        g_array_set_size(top->kept, 0);
    top->dropped = (TopKEntry){0};
}

static inline bool is_worse(const TopK *top, const TopKEntry *a, const TopKEntry *b)
{
    if (a->count != b->count)
        return a->count < b->count;
    if (a->order != b->order)
        return a->order > b->order;
    return dictionary_compare(top->dictionary, a->code, b->code) > 0;
}

/* Puts an entry at `index` of the heap, or as far below it as it belongs. */
static void sift_down(const TopK *top, gsize index, TopKEntry entry)
{
    TopKEntry *heap = (TopKEntry *)top->kept->data;
    gsize count = top->kept->len;
    for (gsize child; (child = 2 * index + 1) < count; index = child) {
        child += child + 1 < count && is_worse(top, &heap[child + 1], &heap[child]);
        if (!is_worse(top, &heap[child], &entry))
            break;
        heap[index] = heap[child];
    }
    heap[index] = entry;
}

/* Adds an entry to the heap, and moves it up as far as it belongs. */
static void push(const TopK *top, TopKEntry entry)
{
    gsize index = top->kept->len;
    TopKEntry *heap = (TopKEntry *)g_array_append_val(top->kept, entry)->data;
    for (; index && is_worse(top, &entry, &heap[(index - 1) / 2]); index = (index - 1) / 2)
        heap[index] = heap[(index - 1) / 2];
    heap[index] = entry;
}

void top_k_add(TopK *top, TopKEntry entry)
{
    GArray *kept = top->kept;
    if (!entry.count)
        return;
    if (kept->len < top->k) {
        g_array_append_val(kept, entry);
        for (gsize i = kept->len == top->k ? kept->len / 2 : 0; i-- > 0;)
            sift_down(top, i, g_array_index(kept, TopKEntry, i));
        return;
    }
    const TopKEntry *root = (const TopKEntry *)kept->data;
    bool replaces_root = kept->len && is_worse(top, root, &entry);
    TopKEntry worst = replaces_root ? *root : entry;
    if (worst.count > top->frequent) {
        push(top, entry);
        return;
    }
    top->dropped = worst;
    if (replaces_root)
        sift_down(top, 0, entry);
}

static int compare_entries(const void *a, const void *b, void *top)
{
    return is_worse(top, a, b) ? 1 : -1;
}

void top_k_sort(TopK *top)
{
    g_array_sort_with_data(top->kept, compare_entries, top);
}
