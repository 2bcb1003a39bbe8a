#include "personal_scan.h"

/* An e-mail address settles the matter, so the search ends at the first. */
static void search_all(PersonalEvidence *evidence, const Tally *tally)
{
    Spelling room = {""};
    for (gsize code = 1; code < tally->size && !evidence->is_found[PERSONAL_EMAIL]; code++)
        personal_search(evidence, tally_text(tally, code, &room));
}

/* Programs write whole numbers with ".0", so one decimal place may still be a card or a phone. */
static bool is_whole(const Reading *reading)
{
    return type_is_number(reading->type) && reading->scale <= 1;
}

void personal_scan(PersonalEvidence *evidence, const Tally *tally, const Reading *reading)
{
    if (!reading || (is_whole(reading) && reading->magnitude >= SHORTEST_CARD)) {
        search_all(evidence, tally);
    } else {
        for (guint i = 0; i < reading->misfits->len; i++)
            personal_search(evidence,
                            TALLY_TEXT(tally, g_array_index(reading->misfits, guint32, i)));
    }
    if (reading && !is_whole(reading))
        return;
    gsize step = tally->size / MOST_SAMPLED + 1;
    for (gsize code = 1; code < tally->size; code += step)
        if (tally_count(tally, code))
            personal_sample(evidence, TALLY_TEXT(tally, code));
}
