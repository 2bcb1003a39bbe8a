/* This is the hottest code of a load. Entries lie in one array by code, and a hash index with open
 * addressing finds them.
 *
 * A slot has 32 bits. The low `slot_bits` hold the code. The others hold more bits of the hash, so
 * that a wrong entry is rarely fetched. Cells come a chunk at a time. All are hashed and their
 * slots prefetched before any is probed, so the cache misses of a near-unique column overlap.
 *
 * While texts arrive in ascending order, as ids and timestamps do, each is either the last one
 * again or new. No index is built until that order breaks. */
#include "dictionary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    FIRST_SLOT_BITS = 6,
    SPARSE_SLOT_BITS = 17, /* an index up to this size is kept sparse, for fewer collisions */
    MAX_SLOT_BITS = 32,
    CACHED_ENTRIES = 8192, /* more than these are worth prefetching */
    MAX_GROWTH = 32,
    MAX_NORMALIZED_BYTES =
        1 << 20, /* a chunk of normalized texts ends once it has this many bytes */
};

/* An entry's head and tail. For a long text, the head is 0. */
typedef struct {
    guint64 head;
    guint32 tail;
} EntryKey;

void dictionary_init(Dictionary *dictionary, Budget *budget)
{
    Buffer empty = {.budget = budget};
    *dictionary = (Dictionary){.size = 1, .entries = empty, .arena = empty, .slots = empty};
    buffer_reserve(&dictionary->entries, sizeof(DictionaryEntry));
}

void dictionary_seal(Dictionary *dictionary)
{
    buffer_clear(&dictionary->slots);
}

void dictionary_restart(Dictionary *dictionary)
{
    dictionary_seal(dictionary);
    *dictionary = (Dictionary){.size = 1,
                               .entries = dictionary->entries,
                               .arena = dictionary->arena,
                               .slots = dictionary->slots};
    dictionary_entry(dictionary, NULL_CODE)->count = 0;
}

void dictionary_clear(Dictionary *dictionary)
{
    buffer_clear(&dictionary->entries);
    buffer_clear(&dictionary->arena);
    buffer_clear(&dictionary->slots);
}

/* Keeps the first `length` bytes, which is at most DICTIONARY_INLINE, and zeroes the rest. */
static inline EntryKey first_bytes(Bytes bytes, guint32 length)
{
    static const EntryKey masks[DICTIONARY_INLINE + 1] = {
        {0, 0},           {0xFF, 0},           {0xFFFF, 0},           {0xFFFFFF, 0},
        {0xFFFFFFFF, 0},  {0xFFFFFFFFFF, 0},   {0xFFFFFFFFFFFF, 0},   {0xFFFFFFFFFFFFFF, 0},
        {G_MAXUINT64, 0}, {G_MAXUINT64, 0xFF}, {G_MAXUINT64, 0xFFFF}, {G_MAXUINT64, 0xFFFFFF},
    };
    EntryKey key;
    memcpy(&key, &bytes, sizeof key);
    return (EntryKey){key.head & masks[length].head, key.tail & masks[length].tail};
}

static inline bool pack(Cell cell, EntryKey *key)
{
    EntryKey low = first_bytes(half_to_nibbles(cell.text), PACKED_BYTES);
    EntryKey high =
        first_bytes(half_to_nibbles(cell.text + PACKED_BYTES), cell.length - PACKED_BYTES);
    *key = (EntryKey){low.head | high.head << 4, low.tail | high.tail << 4 | cell.length << 24};
    return !((low.head | high.head | low.tail | high.tail) & 0xF0 * EACH_BYTE);
}

static inline EntryKey key_of(Cell cell)
{
    EntryKey key;
    if (cell.length <= DICTIONARY_INLINE) {
        key = first_bytes(bytes_load(cell.text), cell.length);
        return (EntryKey){key.head, key.tail | cell.length << 24};
    }
    return cell.length <= 2 * PACKED_BYTES && pack(cell, &key)
               ? key
               : (EntryKey){0, cell.length | DICTIONARY_IS_LONG};
}

static inline guint64 hash_of(EntryKey key, const char *text)
{
    if (key.tail & DICTIONARY_IS_LONG)
        return XXH3_64bits(text, key.tail & ~DICTIONARY_IS_LONG);
    unsigned __int128 product =
        (unsigned __int128)(key.head ^ 0xA0761D6478BD642F) * (key.tail ^ 0xE7037ED1A0B428DB);
    return ((guint64)product ^ (guint64)(product >> 64)) * 0x9E3779B97F4A7C15;
}

static inline guint32 append(Dictionary *dictionary, EntryKey key, Cell cell)
{
    if (key.tail & DICTIONARY_IS_LONG) {
        char *arena = buffer_reserve(&dictionary->arena, dictionary->arena_used + cell.length);
        if (G_UNLIKELY(cell.length > DICTIONARY_LARGE_TEXT))
            buffer_write(&dictionary->arena, dictionary->arena_used, cell.text, cell.length);
        else
            copy_padded(arena + dictionary->arena_used, (Text){cell.text, cell.length});
        key.head = dictionary->arena_used;
        dictionary->arena_used += cell.length;
    }
    *dictionary_entry(dictionary, dictionary->size) = (DictionaryEntry){key.head, key.tail, 0};
    return (guint32)dictionary->size++;
}

static inline int compare_to_last(const Dictionary *dictionary, EntryKey key, Cell cell)
{
    if (dictionary->size == 1)
        return 1;
    RawText scratch;
    Text last = dictionary_text(dictionary, dictionary->size - 1, &scratch);
    guint64 head = dictionary_entry(dictionary, dictionary->size - 1)->head;
    if (cell.length == last.length && cell.length <= DICTIONARY_INLINE && key.head != head)
        return GUINT64_TO_BE(key.head) > GUINT64_TO_BE(head) ? 1 : -1;
    return dictionary_order((Text){cell.text, cell.length}, last);
}

/* Adds cells as long as they ascend, and returns how many did. */
static gsize add_ascending(Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes)
{
    for (gsize i = 0; i < count; i++) {
        codes[i] = NULL_CODE;
        if (cells[i].text) {
            EntryKey key = key_of(cells[i]);
            int order = compare_to_last(dictionary, key, cells[i]);
            if (order < 0)
                return i;
            codes[i] = order ? append(dictionary, key, cells[i]) : (guint32)dictionary->size - 1;
        }
        dictionary_entry(dictionary, codes[i])->count++;
    }
    return count;
}

static void add_as_new(Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes)
{
    for (gsize i = 0; i < count; i++) {
        codes[i] = cells[i].text ? append(dictionary, key_of(cells[i]), cells[i]) : NULL_CODE;
        dictionary_entry(dictionary, codes[i])->count++;
    }
}

gsize dictionary_hash_entries(const Dictionary *dictionary, gsize first, guint64 *hashes)
{
    budget_trim(dictionary->entries.budget);
    gsize count = MIN(DICTIONARY_CHUNK, dictionary->size - first);
    for (gsize i = 0; i < count; i++) {
        const DictionaryEntry *entry = dictionary_entry(dictionary, first + i);
        hashes[i] =
            hash_of((EntryKey){entry->head, entry->tail},
                    entry->tail & DICTIONARY_IS_LONG ? dictionary_long_text(dictionary, entry).bytes
                                                     : NULL);
    }
    return count;
}

static bool index_can_hold(int bits, gsize size)
{
    gsize slots = (gsize)1 << bits;
    return bits == MAX_SLOT_BITS || size <= (bits <= SPARSE_SLOT_BITS ? slots / 4 : slots / 4 * 3);
}

static void rebuild_index(Dictionary *dictionary, gsize size)
{
    int bits = FIRST_SLOT_BITS;
    while (!index_can_hold(bits, size))
        bits++;
    dictionary->slot_bits = bits;
    buffer_clear(&dictionary->slots);
    guint32 *slots = buffer_reserve_all(&dictionary->slots, sizeof *slots << bits);
    guint32 mask = (guint32)(((gsize)1 << bits) - 1);

    for (gsize first = 1; first < dictionary->size; first += DICTIONARY_CHUNK) {
        guint64 hashes[DICTIONARY_CHUNK];
        gsize count = dictionary_hash_entries(dictionary, first, hashes);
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

static inline bool entry_matches(const Dictionary *dictionary, const DictionaryEntry *entry,
                                 EntryKey key, Cell cell)
{
    if (entry->tail != key.tail)
        return false;
    if (key.tail & DICTIONARY_IS_LONG)
        return memcmp((const char *)dictionary->arena.data + entry->head, cell.text, cell.length) ==
               0;
    return entry->head == key.head;
}

/* Returns the slot that holds the key, or else the empty one where it belongs. */
static inline guint32 *probe(const Dictionary *dictionary, EntryKey key, guint64 hash, Cell cell,
                             guint32 mask)
{
    guint32 *slots = dictionary->slots.data;
    gsize at = hash >> (64 - dictionary->slot_bits);
    for (; slots[at]; at = (at + 1) & mask) {
        guint32 code = slots[at] ^ ((guint32)hash & ~mask);
        if (code <= mask &&
            entry_matches(dictionary, dictionary_entry(dictionary, code), key, cell))
            break;
    }
    return &slots[at];
}

static inline guint32 find_or_append(Dictionary *dictionary, EntryKey key, guint64 hash, Cell cell)
{
    guint32 mask = (guint32)(((gsize)1 << dictionary->slot_bits) - 1);
    guint32 *slot = probe(dictionary, key, hash, cell, mask);
    if (!*slot)
        *slot = ((guint32)hash & ~mask) | append(dictionary, key, cell);
    return *slot & mask;
}

/* Adds cells to an index that fits the cache, where nearly every cell is found at the first probe.
 */
static void add_directly(Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes)
{
    const guint32 *slots = dictionary->slots.data;
    DictionaryEntry *entries = dictionary->entries.data;
    int shift = 64 - dictionary->slot_bits;
    guint32 mask = (guint32)(G_MAXUINT64 >> shift);
    for (gsize i = 0; i < count; i++) {
        guint32 code = NULL_CODE;
        if (G_LIKELY(cells[i].text)) {
            EntryKey key = key_of(cells[i]);
            guint64 hash = hash_of(key, cells[i].text);
            code = slots[hash >> shift] & mask;
            if (G_UNLIKELY(!code || !entry_matches(dictionary, &entries[code], key, cells[i])))
                code = find_or_append(dictionary, key, hash, cells[i]);
        }
        entries[code].count++;
        codes[i] = code;
    }
}

static inline void prefetch(const Dictionary *dictionary, const Cell *cells, gsize count,
                            EntryKey *keys, guint64 *hashes)
{
    const guint32 *slots = dictionary->slots.data;
    const DictionaryEntry *entries = dictionary->entries.data;
    int shift = 64 - dictionary->slot_bits;
    guint32 mask = (guint32)(G_MAXUINT64 >> shift);
    for (gsize i = 0; i < count; i++) {
        keys[i] = cells[i].text ? key_of(cells[i]) : (EntryKey){0};
        hashes[i] = hash_of(keys[i], cells[i].text);
        __builtin_prefetch(&slots[hashes[i] >> shift]);
    }
    for (gsize i = 0; i < count; i++) {
        guint32 untagged = slots[hashes[i] >> shift] ^ ((guint32)hashes[i] & ~mask);
        __builtin_prefetch(&entries[untagged & -(guint32)(untagged <= mask)], 1);
    }
}

static void add_prefetching(Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes)
{
    DictionaryEntry *entries = dictionary->entries.data;
    EntryKey keys[DICTIONARY_CHUNK];
    guint64 hashes[DICTIONARY_CHUNK];
    prefetch(dictionary, cells, count, keys, hashes);
    for (gsize i = 0; i < count; i++) {
        codes[i] =
            cells[i].text ? find_or_append(dictionary, keys[i], hashes[i], cells[i]) : NULL_CODE;
        entries[codes[i]].count++;
    }
}

void dictionary_prepare_finding(Dictionary *dictionary)
{
    if (!dictionary->slot_bits)
        rebuild_index(dictionary, dictionary->size);
}

void dictionary_find(const Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes)
{
    EntryKey keys[DICTIONARY_CHUNK];
    guint64 hashes[DICTIONARY_CHUNK];
    guint32 mask = (guint32)(((gsize)1 << dictionary->slot_bits) - 1);
    budget_trim(dictionary->entries.budget);
    prefetch(dictionary, cells, count, keys, hashes);
    for (gsize i = 0; i < count; i++)
        codes[i] = cells[i].text ? *probe(dictionary, keys[i], hashes[i], cells[i], mask) & mask
                                 : NULL_CODE;
}

/* Chooses the size to build an index for. A column with hardly any repeats so far gets space for
 * the rows that are still expected, up to a limit. That saves several rebuilds and a crowded index.
 */
static gsize expected_size(const Dictionary *dictionary, gsize min_size)
{
    bool is_near_unique =
        dictionary->size > CACHED_ENTRIES && dictionary_is_near_unique(dictionary);
    return is_near_unique ? CLAMP(dictionary->expected_cells, min_size, min_size * MAX_GROWTH)
                          : min_size;
}

void dictionary_add(Dictionary *dictionary, const Cell *cells, gsize count, guint32 *codes)
{
    g_assert(count <= DICTIONARY_CHUNK);
    budget_trim(dictionary->entries.budget);
    gsize max_size = dictionary->size + count;
    dictionary->cell_count += count;
    buffer_reserve(&dictionary->entries, max_size * sizeof(DictionaryEntry));
    gsize done = dictionary->is_unordered || dictionary->slot_bits
                     ? 0
                     : add_ascending(dictionary, cells, count, codes);
    if (done == count)
        return;
    dictionary->is_unordered = true;
    if (dictionary->takes_all_as_new) {
        add_as_new(dictionary, cells + done, count - done, codes + done);
        return;
    }
    if (!dictionary->slot_bits || !index_can_hold(dictionary->slot_bits, max_size))
        rebuild_index(dictionary, expected_size(dictionary, max_size));
    if (dictionary->size <= CACHED_ENTRIES)
        add_directly(dictionary, cells + done, count - done, codes + done);
    else
        add_prefetching(dictionary, cells + done, count - done, codes + done);
}

/* Returns how many cells it made. They point into `texts`. */
static gsize normalize_chunk(const Dictionary *from, gsize first, Normalizer normalize,
                             void *context, GString *texts, Cell *cells)
{
    gsize max_count = MIN(DICTIONARY_CHUNK, from->size - first);
    gsize count = 0;
    gsize starts[DICTIONARY_CHUNK];
    RawText scratch = {""};
    while (count < max_count && texts->len < MAX_NORMALIZED_BYTES) {
        gsize i = count++;
        starts[i] = texts->len;
        bool has_text = dictionary_count(from, first + i) &&
                        normalize(texts, dictionary_text(from, first + i, &scratch),
                                  (guint32)(first + i), context);
        cells[i] = (Cell){has_text ? "" : NULL, (guint32)(texts->len - starts[i]), true};
    }
    g_string_set_size(texts, texts->len + CELL_PADDING);
    for (gsize i = 0; i < count; i++)
        if (cells[i].text)
            cells[i].text = texts->str + starts[i];
    return count;
}

gsize dictionary_find_normalized(const Dictionary *dictionary, const Dictionary *from, gsize first,
                                 Normalizer normalize, void *context, guint32 *codes)
{
    g_autoptr(GString) texts = g_string_sized_new((gsize)DICTIONARY_CHUNK * CELL_PADDING);
    Cell cells[DICTIONARY_CHUNK] = {0};
    gsize count = normalize_chunk(from, first, normalize, context, texts, cells);
    dictionary_find(dictionary, cells, count, codes);
    return count;
}

gsize dictionary_add_normalized(Dictionary *dictionary, const Dictionary *from, gsize first,
                                Normalizer normalize, void *context, guint32 *codes)
{
    g_autoptr(GString) texts = g_string_sized_new((gsize)DICTIONARY_CHUNK * CELL_PADDING);
    Cell cells[DICTIONARY_CHUNK] = {0};
    gsize count = normalize_chunk(from, first, normalize, context, texts, cells);
    dictionary_add(dictionary, cells, count, codes);
    for (gsize i = 0; i < count; i++)
        dictionary_entry(dictionary, codes[i])->count += dictionary_count(from, first + i) - 1;
    return count;
}
