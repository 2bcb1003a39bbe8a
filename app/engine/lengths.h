/* A column's lengths in characters, and its empty, blank and padded values. */
#pragma once

#include "profile.h"
#include "tally.h"

void lengths_measure(ColumnProfile *profile, const Tally *tally);

/* Whether a tally's spelling is all ASCII. */
static inline bool spelling_is_ascii(Text text)
{
    guint64 seen = 0;
    guint64 word = 0;
    gsize done = 0;
    for (; done + sizeof word < text.length; done += sizeof word) {
        memcpy(&word, text.bytes + done, sizeof word);
        seen |= word;
    }
    memcpy(&word, text.bytes + done, sizeof word);
    seen |= word << (-text.length * 8 % 64);
    return !(seen & TOP_BITS);
}
