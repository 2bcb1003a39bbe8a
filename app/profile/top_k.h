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
    const Tally *tally;
    GArray *kept;     /* of Candidate */
    guint places;     /* how many are kept at least */
    guint64 frequent; /* those with a higher count are all kept */
    Candidate bar;    /* what a newcomer has to beat */
} Ranking;

void ranking_init(Ranking *ranking, const Tally *tally, guint places, guint64 frequent);
void ranking_clear(Ranking *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranking, ranking_clear)

void ranking_consider(Ranking *ranking, Candidate candidate);

static inline void ranking_offer(Ranking *ranking, Candidate candidate)
{
    if (candidate.count > ranking->bar.count ||
        (candidate.count == ranking->bar.count && candidate.order <= ranking->bar.order))
        ranking_consider(ranking, candidate);
}

/* A spelling as a candidate, placed by its first eight bytes. */
static inline Candidate candidate_by_spelling(const Tally *tally, gsize code)
{
    guint64 first_bytes = 0;
    Spelling room;
    memcpy(&first_bytes, tally_text(tally, code, &room).bytes, sizeof first_bytes);
    return (Candidate){GUINT64_TO_BE(first_bytes), (guint32)code, tally_count(tally, code)};
}

/* Leaves the winners in `kept`, commonest first. */
void ranking_settle(Ranking *ranking);
