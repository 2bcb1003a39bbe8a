#include "string_pool.h"

#include "importers/batch.h"
#include "values/literal.h"

#include <xxhash.h>

typedef struct {
    Cell cell;
    Word as_id; /* 0 until that is asked for */
} RawText;

typedef struct {
    Word word;
    guint32 hash;
} Slot;

enum {
    FIRST_SLOT_COUNT = 1024
};

struct Words {
    GArray *spellings; /* of Spelling, by word */
    Slot *slots;       /* probed linearly, and at most half full */
    gsize slot_count;
    Batch *keeper; /* of the bytes, which it pads as cells must be */
};

Words *words_new(void)
{
    Words *words = g_new(Words, 1);
    *words = (Words){g_array_set_size(g_array_new(false, true, sizeof(RawText)), 1),
                     g_new0(Slot, FIRST_SLOT_COUNT), FIRST_SLOT_COUNT, batch_new(1, 1)};
    return words;
}

void words_free(Words *words)
{
    g_array_unref(words->spellings);
    g_free(words->slots);
    batch_free(words->keeper);
    g_free(words);
}

static RawText *spelling_of(const Words *words, Word word)
{
    return &g_array_index(words->spellings, RawText, word);
}

/* The text's own slot, or else the free one where it belongs. */
static Slot *find_slot(const Words *words, Text text, guint32 hash)
{
    for (gsize place = hash;; place++) {
        Slot *slot = &words->slots[place & (words->slot_count - 1)];
        if (!slot->word || (slot->hash == hash && text_equal(text, words_text(words, slot->word))))
            return slot;
    }
}

static void grow(Words *words)
{
    g_autofree Slot *old = words->slots;
    gsize old_count = words->slot_count;
    words->slots = g_new0(Slot, words->slot_count *= 2);
    for (gsize i = 0; i < old_count; i++)
        if (old[i].word)
            *find_slot(words, words_text(words, old[i].word), old[i].hash) = old[i];
}

Word words_add(Words *words, Text text)
{
    if (!text.length)
        return 0;
    if (words_limit(words) > words->slot_count / 2)
        grow(words);
    guint32 hash = (guint32)XXH3_64bits(text.bytes, text.length);
    Slot *slot = find_slot(words, text, hash);
    if (!slot->word) {
        *slot = (Slot){words_limit(words), hash};
        RawText spelling = {batch_copy(words->keeper, text, true), 0};
        g_array_append_val(words->spellings, spelling);
    }
    return slot->word;
}

Word words_add_id(Words *words, Text text)
{
    Word word = words_add(words, text);
    if (word && !spelling_of(words, word)->as_id) {
        g_autoptr(GString) canonical = g_string_new(NULL);
        if (uuid_parse(text))
            uuid_append_canonical(canonical, text);
        Word id = canonical->len ? words_add(words, text_of_string(canonical)) : word;
        spelling_of(words, word)->as_id = id;
    }
    return spelling_of(words, word)->as_id;
}

Word words_limit(const Words *words)
{
    return words->spellings->len;
}

Cell words_cell(const Words *words, Word word)
{
    return spelling_of(words, word)->cell;
}
