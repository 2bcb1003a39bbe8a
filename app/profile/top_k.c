#include "top_k.h"

void ranking_init(Ranking *ranking, const Tally *tally, guint places, guint64 frequent)
{
    GArray *kept = g_array_new(false, false, sizeof(Candidate));
    *ranking = (Ranking){tally, kept, places, frequent, .bar.count = 0};
}

void ranking_clear(Ranking *ranking)
{
    g_clear_pointer(&ranking->kept, g_array_unref);
}

static int compare_candidates(const void *first, const void *second, void *context)
{
    const Candidate *a = first;
    const Candidate *b = second;
    const Tally *tally = ((const Ranking *)context)->tally;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return text_compare(TALLY_TEXT(tally, a->code), TALLY_TEXT(tally, b->code));
}

void ranking_settle(Ranking *ranking)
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

void ranking_consider(Ranking *ranking, Candidate candidate)
{
    if (!candidate.count || compare_candidates(&candidate, &ranking->bar, ranking) > 0)
        return;
    g_array_append_val(ranking->kept, candidate);
    if (ranking->kept->len % (4 * ranking->places) == 0)
        ranking_settle(ranking);
}
