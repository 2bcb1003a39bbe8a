#include "marks.h"

#include "values/text.h"

/* Treats a word as eight bytes. */
void marks_find_portably(const char *text, gsize blocks, const char wanted[MARK_KINDS],
                         guint64 *bits)
{
    const guint64 low_bits = 0x7F * EACH_BYTE;
    for (gsize block = 0; block < blocks; block++) {
        bits[block] = 0;
        for (gsize offset = 0; offset < MARK_BLOCK; offset += sizeof(guint64)) {
            guint64 word = 0;
            memcpy(&word, text + block * MARK_BLOCK + offset, sizeof word);
            guint64 differs = G_MAXUINT64; /* in each byte's top bit */
            for (int kind = 0; kind < MARK_KINDS; kind++) {
                guint64 difference = GUINT64_FROM_LE(word) ^ (guchar)wanted[kind] * EACH_BYTE;
                differs &= ((difference & low_bits) + low_bits) | difference;
            }
            bits[block] |= gather_top_bits(~differs) << offset;
        }
    }
}

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) static void
marks_find_avx2(const char *text, gsize blocks, const char wanted[MARK_KINDS], guint64 *bits)
{
    __m256i spread[MARK_KINDS];
    for (int kind = 0; kind < MARK_KINDS; kind++)
        spread[kind] = _mm256_set1_epi8(wanted[kind]);
    for (gsize block = 0; block < blocks; block++) {
        guint64 found = 0;
        for (gsize offset = 0; offset < MARK_BLOCK; offset += sizeof(__m256i)) {
            __m256i bytes = _mm256_loadu_si256((const void *)(text + block * MARK_BLOCK + offset));
            __m256i equal = _mm256_setzero_si256();
            for (int kind = 0; kind < MARK_KINDS; kind++)
                equal = _mm256_or_si256(equal, _mm256_cmpeq_epi8(bytes, spread[kind]));
            found |= (guint64)(guint32)_mm256_movemask_epi8(equal) << offset;
        }
        bits[block] = found;
    }
}
#endif

MarkFinder marks_choose_finder(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && !g_getenv("ASSAY_NO_SIMD"))
        return marks_find_avx2;
#endif
    return marks_find_portably;
}
