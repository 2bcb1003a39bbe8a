/* Counts how often each spelling occurs in one column, and gives each a code: 0 for null, then
 * 1, 2, ... in order of first appearance. */
#pragma once

#include "base/buffer.h"
#include "packing.h"

enum {
    NULL_CODE = 0,
    TALLY_CHUNK = 256,           /* the most cells that one call may add */
    TALLY_INLINE = PACKED_BYTES, /* the longest spelling that lies in its entry as it is */
};

#define TALLY_IS_LONG 0x80000000U

/* A short spelling fills `head` and three bytes of `tail`, whose top byte is its length. So does
 * one of up to twice that length, if it can be packed. For a long one, `head` is its place in the
 * arena and `tail` is its length with TALLY_IS_LONG set. */
typedef struct {
    guint64 head;
    guint32 tail;
    guint32 count;
} TallyEntry;

typedef struct {
    gsize size; /* the count of codes, null's included */
    gsize cell_count;
    gsize expected_cells; /* in all; a hint, which may be 0 */
    Region entries;
    Region arena; /* the long spellings, end to end */
    gsize arena_used;
    Region slots;          /* the hash index */
    int slot_bits;         /* 0 while there is no index */
    bool is_unordered;     /* some spelling came after one that it precedes by tally_order */
    bool takes_all_as_new; /* and builds no index, so a spelling may get several codes */
} Tally;

void tally_init(Tally *tally, Budget *budget);
void tally_clear(Tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

/* Empties it, and keeps the room of its spellings. */
void tally_restart(Tally *tally);

/* Counts the cells and writes their codes. Copies what it keeps, so the batch may be reused. */
void tally_add(Tally *tally, const Cell *cells, gsize count, guint32 *codes);

/* Must come between adding and finding. */
void tally_prepare_finding(Tally *tally);

/* Writes the cells' codes, with NULL_CODE for those that it lacks. Threads may share this. */
void tally_find(const Tally *tally, const Cell *cells, gsize count, guint32 *codes);

/* Frees the memory that only adding needs. */
void tally_seal(Tally *tally);

/* Hashes up to TALLY_CHUNK spellings from code `first` on, and returns how many. */
gsize tally_hash_entries(const Tally *tally, gsize first, guint64 *hashes);

/* Shorter first, which puts unpadded integers in order. */
static inline int tally_order(Text a, Text b)
{
    if (a.length != b.length)
        return a.length > b.length ? 1 : -1;
    return memcmp(a.bytes, b.bytes, a.length);
}

static inline TallyEntry *tally_entry(const Tally *tally, gsize code)
{
    return (TallyEntry *)tally->entries.data + code;
}

static inline guint32 tally_count(const Tally *tally, gsize code)
{
    return tally_entry(tally, code)->count;
}

static inline bool tally_is_near_unique(const Tally *tally)
{
    return tally->size >= tally->cell_count / 8 * 7;
}

/* Room to unpack a spelling in. */
typedef struct {
    char bytes[2 * PACKED_BYTES + CELL_PADDING];
} Spelling;

/* Padded like a cell's text, and good while `room` is, until the next addition. */
static inline Text tally_text(const Tally *tally, gsize code, Spelling *room)
{
    const TallyEntry *entry = tally_entry(tally, code);
    if (entry->tail & TALLY_IS_LONG)
        return (Text){(const char *)tally->arena.data + entry->head, entry->tail & ~TALLY_IS_LONG};
    if (entry->tail >> 24 <= TALLY_INLINE)
        return (Text){(const char *)entry, entry->tail >> 24};
    unpack_halves(room->bytes, bytes_load(entry));
    return (Text){room->bytes, entry->tail >> 24};
}

/* The same, good to the end of the enclosing block. Loops over all codes bring their own room. */
#define TALLY_TEXT(tally, code) (tally_text((tally), (code), &(Spelling){""}))

/* Appends another spelling for `text` to `out`. Returning false counts it as null instead. */
typedef bool (*Respeller)(GString *out, Text text, guint32 code, void *context);

/* Counts a respelling of each entry of `from`, from code `first` on and as often as that entry
 * occurs. Takes up to TALLY_CHUNK of them, writes their new codes, and returns how many. */
gsize tally_add_respelled(Tally *tally, const Tally *from, gsize first, Respeller respell,
                          void *context, guint32 *codes);

/* The same for tally_find. */
gsize tally_find_respelled(const Tally *tally, const Tally *from, gsize first, Respeller respell,
                           void *context, guint32 *codes);
