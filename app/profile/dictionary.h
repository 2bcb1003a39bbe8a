/* Counts how often each spelling occurs in one column, and gives each a code: 0 for null, then
 * 1, 2, ... in order of first appearance. */
#pragma once

#include "base/buffer.h"
#include "packing.h"

enum {
    NULL_CODE = 0,
    DICTIONARY_CHUNK = 256,           /* the most cells that one call may add */
    DICTIONARY_INLINE = PACKED_BYTES, /* the longest spelling that lies in its entry as it is */
};

#define DICTIONARY_IS_LONG 0x80000000U

/* A short spelling fills `head` and three bytes of `tail`, whose top byte is its length. So does
 * one of up to twice that length, if it can be packed. For a long one, `head` is its place in the
 * arena and `tail` is its length with DICTIONARY_IS_LONG set. */
typedef struct {
    guint64 head;
    guint32 tail;
    guint32 count;
} DictionaryEntry;

typedef struct {
    gsize size; /* the count of codes, null's included */
    gsize cell_count;
    gsize expected_cells; /* in all; a hint, which may be 0 */
    Buffer entries;
    Buffer arena; /* the long spellings, end to end */
    gsize arena_used;
    Buffer slots;          /* the hash index */
    int slot_bits;         /* 0 while there is no index */
    bool is_unordered;     /* some spelling came after one that it precedes by dictionary_order */
    bool takes_all_as_new; /* and builds no index, so a spelling may get several codes */
} Dictionary;

void dictionary_init(Dictionary *dictionary, Budget *budget);
void dictionary_clear(Dictionary *dictionary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dictionary, dictionary_clear)

/* Empties it, and keeps the room of its spellings. */
void dictionary_restart(Dictionary *dictionary);

/* Counts the cells and writes their codes. Copies what it keeps, so the batch may be reused. */
void dictionary_add(Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes);

/* Must come between adding and finding. */
void dictionary_prepare_finding(Dictionary *dictionary);

/* Writes the cells' codes, with NULL_CODE for those that it lacks. Threads may share this. */
void dictionary_find(const Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes);

/* Frees the memory that only adding needs. */
void dictionary_seal(Dictionary *dictionary);

/* Hashes up to DICTIONARY_CHUNK spellings from code `first` on, and returns how many. */
gsize dictionary_hash_entries(const Dictionary *dictionary, gsize first, guint64 *hashes);

/* Shorter first, which puts unpadded integers in order. */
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

/* Room to unpack a spelling in. */
typedef struct {
    char bytes[2 * PACKED_BYTES + CELL_PADDING];
} RawText;

/* Padded like a cell's text, and good while `room` is, until the next addition. */
static inline Text dictionary_text(const Dictionary *dictionary, gsize code, RawText *room)
{
    const DictionaryEntry *entry = dictionary_entry(dictionary, code);
    if (entry->tail & DICTIONARY_IS_LONG)
        return (Text){(const char *)dictionary->arena.data + entry->head,
                      entry->tail & ~DICTIONARY_IS_LONG};
    if (entry->tail >> 24 <= DICTIONARY_INLINE)
        return (Text){(const char *)entry, entry->tail >> 24};
    unpack_halves(room->bytes, bytes_load(entry));
    return (Text){room->bytes, entry->tail >> 24};
}

/* The same, good to the end of the enclosing block. Loops over all codes bring their own room. */
#define DICTIONARY_TEXT(dictionary, code) (dictionary_text((dictionary), (code), &(RawText){""}))

/* Appends another spelling for `text` to `out`. Returning false counts it as null instead. */
typedef bool (*Normalizer)(GString *out, Text text, guint32 code, void *context);

/* Counts a respelling of each entry of `from`, from code `first` on and as often as that entry
 * occurs. Takes up to DICTIONARY_CHUNK of them, writes their new codes, and returns how many. */
gsize dictionary_add_respelled(Dictionary *dictionary, const Dictionary *from, gsize first,
                               Normalizer respell, void *context, guint32 *codes);

/* The same for dictionary_find. */
gsize dictionary_find_respelled(const Dictionary *dictionary, const Dictionary *from, gsize first,
                                Normalizer respell, void *context, guint32 *codes);
