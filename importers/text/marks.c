#include "marks.h"

#include "base/text.h"

/* Compares eight bytes at a time in an ordinary 64-bit word. */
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

static MarkFinder fastest_finder(void)
{
    return __builtin_cpu_supports("avx2") ? marks_find_avx2 : marks_find_portably;
}

#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
#include <arm_neon.h>

/* Each of 16 bytes that is wanted becomes its bit within a group of eight, and the others zero. */
static inline uint8x16_t weigh_marks(const char *text, const uint8x16_t spread[MARK_KINDS])
{
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t bytes = vld1q_u8((const guint8 *)text);
    uint8x16_t equal = vceqq_u8(bytes, spread[0]);
    for (int kind = 1; kind < MARK_KINDS; kind++)
        equal = vorrq_u8(equal, vceqq_u8(bytes, spread[kind]));
    return vandq_u8(equal, weights);
}

/* NEON cannot gather a bit from each byte, so three rounds of pairwise sums fold eight into one. */
static void marks_find_neon(const char *text, gsize blocks, const char wanted[MARK_KINDS],
                            guint64 *bits)
{
    uint8x16_t spread[MARK_KINDS];
    for (int kind = 0; kind < MARK_KINDS; kind++)
        spread[kind] = vdupq_n_u8((guint8)wanted[kind]);
    for (gsize block = 0; block < blocks; block++, text += MARK_BLOCK) {
        uint8x16_t low = vpaddq_u8(weigh_marks(text, spread), weigh_marks(text + 16, spread));
        uint8x16_t high = vpaddq_u8(weigh_marks(text + 32, spread), weigh_marks(text + 48, spread));
        uint8x16_t fours = vpaddq_u8(low, high);
        bits[block] = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
    }
}

static MarkFinder fastest_finder(void)
{
    return marks_find_neon;
}

#else

static MarkFinder fastest_finder(void)
{
    return marks_find_portably;
}

#endif

MarkFinder marks_choose_finder(void)
{
    return g_getenv("ASSAY_NO_SIMD") ? marks_find_portably : fastest_finder();
}
