/* Tests the processor's mark finder against the portable one, and that against a naive loop. It
 * needs only the C library, so that it can be cross-compiled without other libraries. */
#include "importers/text/marks.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BLOCKS = 5,
    RANDOM_ROUNDS = 5000,
};

static bool agree(const char *text, gsize blocks, const char wanted[MARK_KINDS])
{
    guint64 expected[MAX_BLOCKS + 1] = {0};
    guint64 portable[MAX_BLOCKS + 1] = {0};
    guint64 chosen[MAX_BLOCKS + 1] = {0};
    for (gsize i = 0; i < blocks * MARK_BLOCK; i++)
        if (memchr(wanted, text[i], MARK_KINDS))
            expected[i / MARK_BLOCK] |= (guint64)1 << i % MARK_BLOCK;
    marks_find_portably(text, blocks, wanted, portable);
    marks_choose_finder()(text, blocks, wanted, chosen);
    return memcmp(portable, expected, sizeof expected) == 0 &&
           memcmp(chosen, portable, sizeof portable) == 0;
}

static bool every_byte_is_told_apart_in_every_place(void)
{
    static const char wanted[MARK_KINDS] = {'\n', '\0', '"', '\xFF', '\xC2'};
    for (int byte = 0; byte <= G_MAXUINT8; byte++)
        for (gsize place = 0; place < MARK_BLOCK; place++) {
            char text[MARK_BLOCK];
            memset(text, 'a', sizeof text);
            text[place] = (char)byte;
            if (!agree(text, 1, wanted))
                return false;
        }
    return true;
}

/* The blocks range from no marks to only marks, at every alignment. */
static bool random_marks_are_found(void)
{
    unsigned seed = 2;
    for (int round = 0; round < RANDOM_ROUNDS; round++) {
        char wanted[MARK_KINDS];
        char text[(MAX_BLOCKS + 1) * MARK_BLOCK];
        for (gsize i = 0; i < sizeof wanted; i++)
            wanted[i] = (char)rand_r(&seed);
        for (gsize i = 0; i < sizeof text; i++) {
            bool is_mark = rand_r(&seed) % 10 < round % 11;
            text[i] = (char)(is_mark ? wanted[rand_r(&seed) % MARK_KINDS] : rand_r(&seed));
        }
        if (!agree(text + round % MARK_BLOCK, (gsize)rand_r(&seed) % (MAX_BLOCKS + 1), wanted))
            return false;
    }
    return true;
}

static bool report(const char *name, bool has_passed)
{
    printf("[ %s ] %s\n", has_passed ? "PASSED" : "FAILED", name);
    return has_passed;
}

#define RUN(test) report(#test, test())

int main(void)
{
    unsetenv("ASSAY_NO_SIMD");
    bool has_passed = RUN(every_byte_is_told_apart_in_every_place) && RUN(random_marks_are_found);
#ifdef __AARCH64EL__
    /* Without a vector finder, the portable one would only have been compared with itself. */
    has_passed = has_passed && report("NEON is used", marks_choose_finder() != marks_find_portably);
#endif
    return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
