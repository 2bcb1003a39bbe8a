#include "top_k.h"

void top_k_init(TopK *ranking, const Dictionary *dictionary, guint places, guint64 frequent)
{
    GArray *kept = g_array_new(false, false, sizeof(Candidate));
    *ranking = (TopK){dictionary, kept, places, frequent, .bar.count = 0};
}

void top_k_clear(TopK *ranking)
{
    g_clear_pointer(&ranking->kept, g_array_unref);
}

static int compare_candidates(const void *first, const void *second, void *context)
{
    const Candidate *a = first;
    const Candidate *b = second;
    const Dictionary *dictionary = ((const TopK *)context)->dictionary;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return text_compare(DICTIONARY_TEXT(dictionary, a->code), DICTIONARY_TEXT(dictionary, b->code));
}

void top_k_settle(TopK *ranking)
{
    GArray *kept = ranking->kept;
    g_array_sort_with_data(kept, compare_candidates, ranking);
    guint count = ranking->places;
    while (count < kept->len && g_array_index(kept, Candidate, count).count > ranking->frequent)
        count++;
    if (count >= kept->len)
        return;
    ranking->bar = g_array_index(kept, Candidate, count);
    g_array_set_size(kept, count);
}

void top_k_consider(TopK *ranking, Candidate candidate)
{
    if (!candidate.count || compare_candidates(&candidate, &ranking->bar, ranking) > 0)
        return;
    g_array_append_val(ranking->kept, candidate);
    if (ranking->kept->len % (4 * ranking->places) == 0)
        top_k_settle(ranking);
}
