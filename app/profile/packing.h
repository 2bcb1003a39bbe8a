/* Timestamps and long numbers are the commonest near-unique values, and sixteen characters spell
 * them: ",-.T0123456789: ". Two of those fit a byte, which lets such a value lie in its tally
 * entry. The first half of the text goes in the low four bits of the bytes, the second half in the
 * high. */
#pragma once

#include "base/cell.h"

typedef guchar Bytes __attribute__((vector_size(16)));

enum {
    PACKED_BYTES = 11,
    FIRST_PACKED = ',', /* the characters are the next sixteen, with T for / and a space for ; */
};

static inline Bytes bytes_load(const void *from)
{
    Bytes bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

/* Swaps the two odd characters with those whose places they take, and so undoes itself. */
static inline Bytes swap_odd_ones(Bytes text)
{
    return text ^ ((Bytes)((text == 'T') | (text == '/')) & ('T' ^ '/')) ^
           ((Bytes)((text == ' ') | (text == ';')) & (' ' ^ ';'));
}

/* A character that cannot be packed comes out above 15. */
static inline Bytes half_to_nibbles(const char *text)
{
    return swap_odd_ones(bytes_load(text)) - FIRST_PACKED;
}

/* Writes both halves, and some bytes past them. */
static inline void unpack_halves(char *out, Bytes packed)
{
    Bytes first = swap_odd_ones((packed & 0x0F) + FIRST_PACKED);
    Bytes second = swap_odd_ones((packed >> 4) + FIRST_PACKED);
    memcpy(out, &first, sizeof first);
    memcpy(out + PACKED_BYTES, &second, sizeof second);
}
