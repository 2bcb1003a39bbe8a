/* Keeps the most frequent of the entries that are offered to it. Ties go to the lower value, so the
 * result does not depend on the order of the offers. */
#pragma once

#include "dictionary.h"

typedef struct {
    guint64 order; /* breaks ties in the count, lowest first; the raw text breaks further ties */
    guint32 code;
    guint32 count;
} TopKEntry;

typedef struct {
    const Dictionary *dictionary;
    GArray *kept; /* of TopKEntry; in order only after top_k_sort */
    guint k;
    guint64 frequent;
    TopKEntry dropped; /* the latest entry that lost its place; its count is 0 if there is none */
} TopK;

/* Keeps the best `k` entries, and also every entry whose count is above `frequent`. The dictionary
 * may be NULL if no two entries have the same order. */
void top_k_init(TopK *top, const Dictionary *dictionary, guint k, guint64 frequent);
void top_k_clear(TopK *top);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TopK, top_k_clear)

/* Forgets all entries. */
void top_k_restart(TopK *top);

/* A quick test that turns away nearly all entries that would not be kept. */
static inline bool top_k_may_keep(const TopK *top, guint32 count, guint64 order)
{
    return count > top->dropped.count ||
           (count == top->dropped.count && order <= top->dropped.order);
}

/* Adds an entry that has passed top_k_may_keep. An entry with a count of 0 is ignored. */
void top_k_add(TopK *top, TopKEntry entry);

static inline void top_k_offer(TopK *top, TopKEntry entry)
{
    if (top_k_may_keep(top, entry.count, entry.order))
        top_k_add(top, entry);
}

/* Returns the entry for a code of a dictionary, ordered by the first eight bytes of its raw text.
 */
static inline TopKEntry top_k_entry_for_code(const Dictionary *dictionary, gsize code)
{
    guint64 first_bytes = 0;
    RawText scratch;
    memcpy(&first_bytes, dictionary_text(dictionary, code, &scratch).bytes, sizeof first_bytes);
    return (TopKEntry){GUINT64_TO_BE(first_bytes), (guint32)code,
                       dictionary_count(dictionary, code)};
}

/* Sorts `kept`, the most frequent first. No entry may be offered afterwards. */
void top_k_sort(TopK *top);
