/* Packs two characters into each byte, so that more texts fit in a dictionary entry.
 *
 * Timestamps and long numbers are the most common near-unique values, and they need only these
 * sixteen characters: ",-.T0123456789: ". The first half of a text goes into the low four bits of
 * the bytes, and the second half into the high four. */
#pragma once

#include "base/cell.h"

typedef guchar Bytes __attribute__((vector_size(16)));

enum {
    PACKED_BYTES = 11,
    FIRST_PACKED = ',', /* the first of sixteen in ASCII, where T replaces / and space replaces ; */
};

static inline Bytes bytes_load(const void *from)
{
    Bytes bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

/* Swaps T with / and space with ;. Applying it twice restores the text. */
static inline Bytes swap_separators(Bytes text)
{
    return text ^ ((Bytes)((text == 'T') | (text == '/')) & ('T' ^ '/')) ^
           ((Bytes)((text == ' ') | (text == ';')) & (' ' ^ ';'));
}

/* Maps each character to its four bits. One that cannot be packed gives a number above 15. */
static inline Bytes half_to_nibbles(const char *text)
{
    return swap_separators(bytes_load(text)) - FIRST_PACKED;
}

/* Writes the unpacked text, and some bytes past it. */
static inline void unpack_halves(char *out, Bytes packed)
{
    Bytes first = swap_separators((packed & 0x0F) + FIRST_PACKED);
    Bytes second = swap_separators((packed >> 4) + FIRST_PACKED);
    memcpy(out, &first, sizeof first);
    memcpy(out + PACKED_BYTES, &second, sizeof second);
}
