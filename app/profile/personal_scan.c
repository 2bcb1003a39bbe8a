#include "personal_scan.h"

/* An e-mail address settles the matter, so the search ends at the first. */
static void search_all(PersonalEvidence *evidence, const Dictionary *dictionary)
{
    RawText room = {""};
    for (gsize code = 1; code < dictionary->size && !evidence->is_found[PERSONAL_EMAIL]; code++)
        personal_search(evidence, dictionary_text(dictionary, code, &room));
}

/* Programs write whole numbers with ".0", so one decimal place may still be a card or a phone. */
static bool is_whole(const ParsedColumn *reading)
{
    return type_is_number(reading->type) && reading->scale <= 1;
}

void personal_scan(PersonalEvidence *evidence, const Dictionary *dictionary,
                   const ParsedColumn *reading)
{
    if (!reading || (is_whole(reading) && reading->magnitude >= SHORTEST_CARD)) {
        search_all(evidence, dictionary);
    } else {
        for (guint i = 0; i < reading->misfits->len; i++)
            personal_search(
                evidence, DICTIONARY_TEXT(dictionary, g_array_index(reading->misfits, guint32, i)));
    }
    if (reading && !is_whole(reading))
        return;
    gsize step = dictionary->size / MAX_SAMPLED + 1;
    for (gsize code = 1; code < dictionary->size; code += step)
        if (dictionary_count(dictionary, code))
            personal_sample(evidence, DICTIONARY_TEXT(dictionary, code));
}
