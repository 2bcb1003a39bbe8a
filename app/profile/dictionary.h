/* Counts how often each raw text occurs in one column, and gives each a code. Null has code 0, and
 * the others are numbered from 1 in order of first appearance.
 *
 * The functions that read or add texts call budget_trim, so a loop over them need not. */
#pragma once

#include "base/buffer.h"
#include "packing.h"

enum {
    NULL_CODE = 0,
    DICTIONARY_LARGE_TEXT = 4096,     /* in bytes; reading a longer text always trims the budget */
    DICTIONARY_CHUNK = 256,           /* one call takes at most this many cells */
    DICTIONARY_INLINE = PACKED_BYTES, /* a text up to this length is stored in its entry as it is */
};

#define DICTIONARY_IS_LONG 0x80000000U

/* A short text fills `head` and three bytes of `tail`, and the top byte of `tail` is its length. A
 * text of up to twice that length is stored likewise if packing.h can pack it. For a long text,
 * `head` is its offset in the arena, and `tail` is its length with DICTIONARY_IS_LONG set. */
typedef struct {
    guint64 head;
    guint32 tail;
    guint32 count;
} DictionaryEntry;

typedef struct {
    gsize size; /* the number of codes, including that of null */
    gsize cell_count;
    gsize expected_cells; /* a guess at the final cell count, or 0 */
    Buffer entries;
    Buffer arena; /* the long texts, end to end */
    gsize arena_used;
    Buffer slots;          /* the hash index */
    int slot_bits;         /* 0 while there is no index */
    bool is_unordered;     /* the texts have not ascended by dictionary_order */
    bool takes_all_as_new; /* no index is built, so one text may get several codes */
} Dictionary;

void dictionary_init(Dictionary *dictionary, Budget *budget);
void dictionary_clear(Dictionary *dictionary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dictionary, dictionary_clear)

/* Empties the dictionary, but keeps the memory of its entries and texts. */
void dictionary_restart(Dictionary *dictionary);

/* Counts the cells and writes their codes. Copies what it keeps, so the batch may be reused. */
void dictionary_add(Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes);

/* Builds the index, if adding has not. Call it before dictionary_find. */
void dictionary_prepare_finding(Dictionary *dictionary);

/* Writes the cells' codes, with NULL_CODE for a text that is not there. Several threads may call it
 * at once. */
void dictionary_find(const Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes);

/* Frees the memory that only adding needs. */
void dictionary_seal(Dictionary *dictionary);

/* Hashes up to DICTIONARY_CHUNK texts from code `first` on, and returns how many. */
gsize dictionary_hash_entries(const Dictionary *dictionary, gsize first, guint64 *hashes);

/* Orders shorter texts first, which is the numeric order for integers without leading zeros. */
static inline int dictionary_order(Text a, Text b)
{
    if (a.length != b.length)
        return a.length > b.length ? 1 : -1;
    return memcmp(a.bytes, b.bytes, a.length);
}

static inline DictionaryEntry *dictionary_entry(const Dictionary *dictionary, gsize code)
{
    return (DictionaryEntry *)dictionary->entries.data + code;
}

static inline guint32 dictionary_count(const Dictionary *dictionary, gsize code)
{
    return dictionary_entry(dictionary, code)->count;
}

static inline bool dictionary_is_near_unique(const Dictionary *dictionary)
{
    return dictionary->size >= dictionary->cell_count / 8 * 7;
}

static inline Text dictionary_long_text(const Dictionary *dictionary, const DictionaryEntry *entry)
{
    gsize length = entry->tail & ~DICTIONARY_IS_LONG;
    if (G_UNLIKELY(length > DICTIONARY_LARGE_TEXT))
        budget_trim(dictionary->entries.budget);
    return (Text){(const char *)dictionary->arena.data + entry->head, length};
}

/* Space to unpack a text into. */
typedef struct {
    char bytes[2 * PACKED_BYTES + CELL_PADDING];
} RawText;

/* Returns the raw text of a code, padded like a cell's. It is valid as long as `scratch` is, and
 * until the next addition. */
static inline Text dictionary_text(const Dictionary *dictionary, gsize code, RawText *scratch)
{
    const DictionaryEntry *entry = dictionary_entry(dictionary, code);
    budget_trim_at(dictionary->entries.budget, code);
    if (entry->tail & DICTIONARY_IS_LONG)
        return dictionary_long_text(dictionary, entry);
    if (entry->tail >> 24 <= DICTIONARY_INLINE)
        return (Text){(const char *)entry, entry->tail >> 24};
    unpack_halves(scratch->bytes, bytes_load(entry));
    return (Text){scratch->bytes, entry->tail >> 24};
}

/* Returns the raw text of a code, valid to the end of the enclosing block. A loop over all codes
 * should call dictionary_text instead, which does not clear the scratch space each time. */
#define DICTIONARY_TEXT(dictionary, code) (dictionary_text((dictionary), (code), &(RawText){""}))

/* Orders two codes by their raw texts, as text_compare does. */
static inline int dictionary_compare(const Dictionary *dictionary, gsize a, gsize b)
{
    return text_compare(DICTIONARY_TEXT(dictionary, a), DICTIONARY_TEXT(dictionary, b));
}

/* Appends the normalized form of `text` to `out`. Returning false makes it count as null. */
typedef bool (*Normalizer)(GString *out, Text text, guint32 code, void *context);

/* Counts the normalized text of each entry of `from`, as often as that entry occurs. Takes up to
 * DICTIONARY_CHUNK entries from code `first` on, writes their new codes, and returns how many. */
gsize dictionary_add_normalized(Dictionary *dictionary, const Dictionary *from, gsize first,
                                Normalizer normalize, void *context, guint32 *codes);

/* Looks up the normalized texts of up to DICTIONARY_CHUNK entries of `from`, from code `first` on.
 * Writes their codes as dictionary_find does, and returns how many. */
gsize dictionary_find_normalized(const Dictionary *dictionary, const Dictionary *from, gsize first,
                                 Normalizer normalize, void *context, guint32 *codes);
