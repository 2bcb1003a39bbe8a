/* Tells most of the hashes that occur once from those that may occur again, in two passes and about
 * two bytes for each. A hash is given a place, and two bits say how often that has been taken. */
#pragma once

#include "base/buffer.h"

/* Neighbours, so that one cache miss serves both. */
typedef struct {
    guint32 seen;
    guint32 seen_again;
} SieveWord;

typedef struct {
    Buffer words;
    int bits; /* of a place */
} Sieve;

/* The bytes that suit so many hashes. */
static inline gsize sieve_size_for(gsize count)
{
    return (gsize)2 << g_bit_storage(count + 4);
}

/* Takes no more than `size`. A smaller sieve only lets more through. */
static inline Sieve sieve_new(gsize size, Budget *budget)
{
    Sieve sieve = {{.budget = budget}, (int)g_bit_storage(MAX(size, sizeof(SieveWord))) + 1};
    buffer_reserve_all(&sieve.words, sizeof(SieveWord) << sieve.bits >> 5);
    return sieve;
}

static inline void sieve_clear(Sieve *sieve)
{
    buffer_clear(&sieve->words);
}

static inline guint64 sieve_place(const Sieve *sieve, guint64 hash)
{
    return hash >> (64 - sieve->bits);
}

static inline SieveWord *sieve_word(const Sieve *sieve, guint64 place)
{
    return (SieveWord *)sieve->words.data + place / 32;
}

/* The first pass. Says whether the place was taken already. */
static inline bool sieve_take(const Sieve *sieve, guint64 place)
{
    SieveWord *word = sieve_word(sieve, place);
    guint32 bit = 1U << place % 32;
    guint32 was_seen = word->seen & bit;
    word->seen_again |= was_seen;
    word->seen |= bit;
    return was_seen;
}

/* The second. */
static inline bool sieve_is_shared(const Sieve *sieve, guint64 place)
{
    return sieve_word(sieve, place)->seen_again >> place % 32 & 1;
}
