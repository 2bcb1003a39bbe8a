/* Keeps the commonest of the values offered to it. Ties go to the lower value, so that the result
 * does not depend on the order of the rows. */
#pragma once

#include "dictionary.h"

typedef struct {
    guint64 order; /* the value's place among all; equal places are ordered by spelling */
    guint32 code;
    guint32 count;
} Candidate;

typedef struct {
    const Dictionary *dictionary;
    GArray *kept;     /* of Candidate */
    guint places;     /* how many are kept at least */
    guint64 frequent; /* those with a higher count are all kept */
    Candidate bar;    /* what a newcomer has to beat */
} TopK;

void top_k_init(TopK *ranking, const Dictionary *dictionary, guint places, guint64 frequent);
void top_k_clear(TopK *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TopK, top_k_clear)

void top_k_consider(TopK *ranking, Candidate candidate);

static inline void top_k_offer(TopK *ranking, Candidate candidate)
{
    if (candidate.count > ranking->bar.count ||
        (candidate.count == ranking->bar.count && candidate.order <= ranking->bar.order))
        top_k_consider(ranking, candidate);
}

/* A spelling as a candidate, placed by its first eight bytes. */
static inline Candidate candidate_by_spelling(const Dictionary *dictionary, gsize code)
{
    guint64 first_bytes = 0;
    RawText room;
    memcpy(&first_bytes, dictionary_text(dictionary, code, &room).bytes, sizeof first_bytes);
    return (Candidate){GUINT64_TO_BE(first_bytes), (guint32)code,
                       dictionary_count(dictionary, code)};
}

/* Leaves the winners in `kept`, commonest first. */
void top_k_settle(TopK *ranking);
