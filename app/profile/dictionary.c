/* The hot path. Entries lie in one array by code, and an open-addressed index finds them.
 *
 * A slot is 32 bits: the code in the low `slot_bits`, and spare bits of the hash above it, so that
 * a wrong entry is rarely fetched. Cells come a chunk at a time: all are hashed and their slots
 * prefetched before any is probed, which lets the cache misses of a near-unique column overlap.
 *
 * While spellings arrive in ascending order, as ids and timestamps do, each is the last one again
 * or new. No index is built until that order breaks. */
#include "dictionary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    FIRST_SLOT_BITS = 6,
    ROOMY_SLOT_BITS = 17, /* an index up to this size is kept sparse, for fewer collisions */
    MOST_SLOT_BITS = 32,
    CACHED_ENTRIES = 8192, /* more than these are worth prefetching */
    MOST_GROWTH = 32,
    MOST_RESPELLED_BYTES = 1 << 20, /* at a time, but for the last spelling */
};

/* An entry's head and tail; a long spelling has no head yet. */
typedef struct {
    guint64 head;
    guint32 tail;
} Key;

void tally_init(Tally *tally, Budget *budget)
{
    Region empty = {.budget = budget};
    *tally = (Tally){.size = 1, .entries = empty, .arena = empty, .slots = empty};
    region_reserve(&tally->entries, sizeof(TallyEntry));
}

void tally_seal(Tally *tally)
{
    region_clear(&tally->slots);
}

void tally_restart(Tally *tally)
{
    tally_seal(tally);
    *tally =
        (Tally){.size = 1, .entries = tally->entries, .arena = tally->arena, .slots = tally->slots};
    tally_entry(tally, NULL_CODE)->count = 0;
}

void tally_clear(Tally *tally)
{
    region_clear(&tally->entries);
    region_clear(&tally->arena);
    region_clear(&tally->slots);
}

/* The first `length` of eleven bytes. */
static inline Key first_bytes(Bytes bytes, guint32 length)
{
    static const Key masks[TALLY_INLINE + 1] = {
        {0, 0},           {0xFF, 0},           {0xFFFF, 0},           {0xFFFFFF, 0},
        {0xFFFFFFFF, 0},  {0xFFFFFFFFFF, 0},   {0xFFFFFFFFFFFF, 0},   {0xFFFFFFFFFFFFFF, 0},
        {G_MAXUINT64, 0}, {G_MAXUINT64, 0xFF}, {G_MAXUINT64, 0xFFFF}, {G_MAXUINT64, 0xFFFFFF},
    };
    Key key;
    memcpy(&key, &bytes, sizeof key);
    return (Key){key.head & masks[length].head, key.tail & masks[length].tail};
}

static inline bool pack(Cell cell, Key *key)
{
    Key low = first_bytes(half_to_nibbles(cell.text), PACKED_BYTES);
    Key high = first_bytes(half_to_nibbles(cell.text + PACKED_BYTES), cell.length - PACKED_BYTES);
    *key = (Key){low.head | high.head << 4, low.tail | high.tail << 4 | cell.length << 24};
    return !((low.head | high.head | low.tail | high.tail) & 0xF0 * EACH_BYTE);
}

static inline Key key_of(Cell cell)
{
    Key key;
    if (cell.length <= TALLY_INLINE) {
        key = first_bytes(bytes_load(cell.text), cell.length);
        return (Key){key.head, key.tail | cell.length << 24};
    }
    return cell.length <= 2 * PACKED_BYTES && pack(cell, &key)
               ? key
               : (Key){0, cell.length | TALLY_IS_LONG};
}

static inline guint64 hash_of(Key key, const char *text)
{
    if (key.tail & TALLY_IS_LONG)
        return XXH3_64bits(text, key.tail & ~TALLY_IS_LONG);
    unsigned __int128 product =
        (unsigned __int128)(key.head ^ 0xA0761D6478BD642F) * (key.tail ^ 0xE7037ED1A0B428DB);
    return ((guint64)product ^ (guint64)(product >> 64)) * 0x9E3779B97F4A7C15;
}

static inline guint32 append(Tally *tally, Key key, Cell cell)
{
    if (key.tail & TALLY_IS_LONG) {
        char *arena = region_reserve(&tally->arena, tally->arena_used + cell.length);
        copy_padded(arena + tally->arena_used, (Text){cell.text, cell.length});
        key.head = tally->arena_used;
        tally->arena_used += cell.length;
    }
    *tally_entry(tally, tally->size) = (TallyEntry){key.head, key.tail, 0};
    return (guint32)tally->size++;
}

static inline int compare_to_last(const Tally *tally, Key key, Cell cell)
{
    if (tally->size == 1)
        return 1;
    Spelling room;
    Text last = tally_text(tally, tally->size - 1, &room);
    guint64 head = tally_entry(tally, tally->size - 1)->head;
    if (cell.length == last.length && cell.length <= TALLY_INLINE && key.head != head)
        return GUINT64_TO_BE(key.head) > GUINT64_TO_BE(head) ? 1 : -1;
    return tally_order((Text){cell.text, cell.length}, last);
}

/* Returns how many cells kept the order. */
static gsize add_ascending(Tally *tally, const Cell *cells, gsize count, guint32 *codes)
{
    for (gsize i = 0; i < count; i++) {
        codes[i] = NULL_CODE;
        if (cells[i].text) {
            Key key = key_of(cells[i]);
            int order = compare_to_last(tally, key, cells[i]);
            if (order < 0)
                return i;
            codes[i] = order ? append(tally, key, cells[i]) : (guint32)tally->size - 1;
        }
        tally_entry(tally, codes[i])->count++;
    }
    return count;
}

static void add_as_new(Tally *tally, const Cell *cells, gsize count, guint32 *codes)
{
    for (gsize i = 0; i < count; i++) {
        codes[i] = cells[i].text ? append(tally, key_of(cells[i]), cells[i]) : NULL_CODE;
        tally_entry(tally, codes[i])->count++;
    }
}

gsize tally_hash_entries(const Tally *tally, gsize first, guint64 *hashes)
{
    const char *arena = tally->arena.data;
    gsize count = MIN(TALLY_CHUNK, tally->size - first);
    for (gsize i = 0; i < count; i++) {
        const TallyEntry *entry = tally_entry(tally, first + i);
        hashes[i] = hash_of((Key){entry->head, entry->tail},
                            entry->tail & TALLY_IS_LONG ? arena + entry->head : NULL);
    }
    return count;
}

static bool index_has_room(int bits, gsize size)
{
    gsize slots = (gsize)1 << bits;
    return bits == MOST_SLOT_BITS || size <= (bits <= ROOMY_SLOT_BITS ? slots / 4 : slots / 4 * 3);
}

static void rebuild_index(Tally *tally, gsize size)
{
    int bits = FIRST_SLOT_BITS;
    while (!index_has_room(bits, size))
        bits++;
    tally->slot_bits = bits;
    region_clear(&tally->slots);
    guint32 *slots = region_reserve_all(&tally->slots, sizeof *slots << bits);
    guint32 mask = (guint32)(((gsize)1 << bits) - 1);

    for (gsize first = 1; first < tally->size; first += TALLY_CHUNK) {
        guint64 hashes[TALLY_CHUNK];
        gsize count = tally_hash_entries(tally, first, hashes);
        for (gsize i = 0; i < count; i++)
            __builtin_prefetch(&slots[hashes[i] >> (64 - bits)], 1);
        for (gsize i = 0; i < count; i++) {
            gsize at = hashes[i] >> (64 - bits);
            while (slots[at])
                at = (at + 1) & mask;
            slots[at] = ((guint32)hashes[i] & ~mask) | (guint32)(first + i);
        }
    }
}

static inline bool entry_matches(const Tally *tally, const TallyEntry *entry, Key key, Cell cell)
{
    if (entry->tail != key.tail)
        return false;
    if (key.tail & TALLY_IS_LONG)
        return memcmp((const char *)tally->arena.data + entry->head, cell.text, cell.length) == 0;
    return entry->head == key.head;
}

/* Returns the slot that holds the key, or else the empty one where it belongs. */
static inline guint32 *probe(const Tally *tally, Key key, guint64 hash, Cell cell, guint32 mask)
{
    guint32 *slots = tally->slots.data;
    gsize at = hash >> (64 - tally->slot_bits);
    for (; slots[at]; at = (at + 1) & mask) {
        guint32 code = slots[at] ^ ((guint32)hash & ~mask);
        if (code <= mask && entry_matches(tally, tally_entry(tally, code), key, cell))
            break;
    }
    return &slots[at];
}

static inline guint32 find_or_append(Tally *tally, Key key, guint64 hash, Cell cell)
{
    guint32 mask = (guint32)(((gsize)1 << tally->slot_bits) - 1);
    guint32 *slot = probe(tally, key, hash, cell, mask);
    if (!*slot)
        *slot = ((guint32)hash & ~mask) | append(tally, key, cell);
    return *slot & mask;
}

/* For an index that lies in the cache, where nearly every cell is found at the first try. */
static void add_directly(Tally *tally, const Cell *cells, gsize count, guint32 *codes)
{
    const guint32 *slots = tally->slots.data;
    TallyEntry *entries = tally->entries.data;
    int shift = 64 - tally->slot_bits;
    guint32 mask = (guint32)(G_MAXUINT64 >> shift);
    for (gsize i = 0; i < count; i++) {
        guint32 code = NULL_CODE;
        if (G_LIKELY(cells[i].text)) {
            Key key = key_of(cells[i]);
            guint64 hash = hash_of(key, cells[i].text);
            code = slots[hash >> shift] & mask;
            if (G_UNLIKELY(!code || !entry_matches(tally, &entries[code], key, cells[i])))
                code = find_or_append(tally, key, hash, cells[i]);
        }
        entries[code].count++;
        codes[i] = code;
    }
}

static inline void prefetch(const Tally *tally, const Cell *cells, gsize count, Key *keys,
                            guint64 *hashes)
{
    const guint32 *slots = tally->slots.data;
    const TallyEntry *entries = tally->entries.data;
    int shift = 64 - tally->slot_bits;
    guint32 mask = (guint32)(G_MAXUINT64 >> shift);
    for (gsize i = 0; i < count; i++) {
        keys[i] = cells[i].text ? key_of(cells[i]) : (Key){0};
        hashes[i] = hash_of(keys[i], cells[i].text);
        __builtin_prefetch(&slots[hashes[i] >> shift]);
    }
    for (gsize i = 0; i < count; i++) {
        guint32 untagged = slots[hashes[i] >> shift] ^ ((guint32)hashes[i] & ~mask);
        __builtin_prefetch(&entries[untagged & -(guint32)(untagged <= mask)], 1);
    }
}

static void add_prefetching(Tally *tally, const Cell *cells, gsize count, guint32 *codes)
{
    TallyEntry *entries = tally->entries.data;
    Key keys[TALLY_CHUNK];
    guint64 hashes[TALLY_CHUNK];
    prefetch(tally, cells, count, keys, hashes);
    for (gsize i = 0; i < count; i++) {
        codes[i] = cells[i].text ? find_or_append(tally, keys[i], hashes[i], cells[i]) : NULL_CODE;
        entries[codes[i]].count++;
    }
}

void tally_prepare_finding(Tally *tally)
{
    if (!tally->slot_bits)
        rebuild_index(tally, tally->size);
}

void tally_find(const Tally *tally, const Cell *cells, gsize count, guint32 *codes)
{
    Key keys[TALLY_CHUNK];
    guint64 hashes[TALLY_CHUNK];
    guint32 mask = (guint32)(((gsize)1 << tally->slot_bits) - 1);
    prefetch(tally, cells, count, keys, hashes);
    for (gsize i = 0; i < count; i++)
        codes[i] =
            cells[i].text ? *probe(tally, keys[i], hashes[i], cells[i], mask) & mask : NULL_CODE;
}

/* A column that has hardly repeated itself so far is given room for the rows still expected, within
 * reason, which spares it several rebuilds and a crowded index. */
static gsize foreseen_size(const Tally *tally, gsize least)
{
    bool is_near_unique = tally->size > CACHED_ENTRIES && tally_is_near_unique(tally);
    return is_near_unique ? CLAMP(tally->expected_cells, least, least * MOST_GROWTH) : least;
}

void tally_add(Tally *tally, const Cell *cells, gsize count, guint32 *codes)
{
    g_assert(count <= TALLY_CHUNK);
    gsize most = tally->size + count;
    tally->cell_count += count;
    region_reserve(&tally->entries, most * sizeof(TallyEntry));
    gsize done =
        tally->is_unordered || tally->slot_bits ? 0 : add_ascending(tally, cells, count, codes);
    if (done == count)
        return;
    tally->is_unordered = true;
    if (tally->takes_all_as_new) {
        add_as_new(tally, cells + done, count - done, codes + done);
        return;
    }
    if (!tally->slot_bits || !index_has_room(tally->slot_bits, most))
        rebuild_index(tally, foreseen_size(tally, most));
    if (tally->size <= CACHED_ENTRIES)
        add_directly(tally, cells + done, count - done, codes + done);
    else
        add_prefetching(tally, cells + done, count - done, codes + done);
}

/* Returns how many cells it made. They point into `spellings`. */
static gsize respell_chunk(const Tally *from, gsize first, Respeller respell, void *context,
                           GString *spellings, Cell *cells)
{
    gsize most = MIN(TALLY_CHUNK, from->size - first);
    gsize count = 0;
    gsize starts[TALLY_CHUNK];
    Spelling room = {""};
    while (count < most && spellings->len < MOST_RESPELLED_BYTES) {
        gsize i = count++;
        starts[i] = spellings->len;
        bool is_spelled =
            tally_count(from, first + i) &&
            respell(spellings, tally_text(from, first + i, &room), (guint32)(first + i), context);
        cells[i] = (Cell){is_spelled ? "" : NULL, (guint32)(spellings->len - starts[i]), true};
    }
    g_string_set_size(spellings, spellings->len + CELL_PADDING);
    for (gsize i = 0; i < count; i++)
        if (cells[i].text)
            cells[i].text = spellings->str + starts[i];
    return count;
}

gsize tally_find_respelled(const Tally *tally, const Tally *from, gsize first, Respeller respell,
                           void *context, guint32 *codes)
{
    g_autoptr(GString) spellings = g_string_sized_new((gsize)TALLY_CHUNK * CELL_PADDING);
    Cell cells[TALLY_CHUNK] = {0};
    gsize count = respell_chunk(from, first, respell, context, spellings, cells);
    tally_find(tally, cells, count, codes);
    return count;
}

gsize tally_add_respelled(Tally *tally, const Tally *from, gsize first, Respeller respell,
                          void *context, guint32 *codes)
{
    g_autoptr(GString) spellings = g_string_sized_new((gsize)TALLY_CHUNK * CELL_PADDING);
    Cell cells[TALLY_CHUNK] = {0};
    gsize count = respell_chunk(from, first, respell, context, spellings, cells);
    tally_add(tally, cells, count, codes);
    for (gsize i = 0; i < count; i++)
        tally_entry(tally, codes[i])->count += tally_count(from, first + i) - 1;
    return count;
}
