#include "string_pool.h"

#include "importers/batch.h"
#include "values/literal.h"

#include <xxhash.h>

typedef struct {
    Cell cell;
    StringId canonical; /* the result of string_pool_add_id for this text; 0 until that is called */
} PooledString;

typedef struct {
    StringId id;
    guint32 hash;
} PoolSlot;

enum {
    FIRST_SLOT_COUNT = 1024
};

struct StringPool {
    GArray *strings; /* of PooledString, by id */
    PoolSlot *slots; /* probed linearly, and at most half full */
    gsize slot_count;
    Batch *storage; /* holds the bytes, with the padding that cells need */
};

StringPool *string_pool_new(void)
{
    StringPool *pool = g_new(StringPool, 1);
    *pool = (StringPool){g_array_set_size(g_array_new(false, true, sizeof(PooledString)), 1),
                         g_new0(PoolSlot, FIRST_SLOT_COUNT), FIRST_SLOT_COUNT, batch_new(1, 1)};
    return pool;
}

void string_pool_free(StringPool *pool)
{
    g_array_unref(pool->strings);
    g_free(pool->slots);
    batch_free(pool->storage);
    g_free(pool);
}

static PooledString *string_of(const StringPool *pool, StringId id)
{
    return &g_array_index(pool->strings, PooledString, id);
}

/* Returns the text's slot, or else the free slot where it belongs. */
static PoolSlot *find_slot(const StringPool *pool, Text text, guint32 hash)
{
    for (gsize index = hash;; index++) {
        PoolSlot *slot = &pool->slots[index & (pool->slot_count - 1)];
        if (!slot->id || (slot->hash == hash && text_equal(text, string_pool_text(pool, slot->id))))
            return slot;
    }
}

static void grow(StringPool *pool)
{
    g_autofree PoolSlot *old = pool->slots;
    gsize old_count = pool->slot_count;
    pool->slots = g_new0(PoolSlot, pool->slot_count *= 2);
    for (gsize i = 0; i < old_count; i++)
        if (old[i].id)
            *find_slot(pool, string_pool_text(pool, old[i].id), old[i].hash) = old[i];
}

StringId string_pool_add(StringPool *pool, Text text)
{
    if (!text.length)
        return 0;
    if (string_pool_limit(pool) > pool->slot_count / 2)
        grow(pool);
    guint32 hash = (guint32)XXH3_64bits(text.bytes, text.length);
    PoolSlot *slot = find_slot(pool, text, hash);
    if (!slot->id) {
        *slot = (PoolSlot){string_pool_limit(pool), hash};
        PooledString string = {batch_copy(pool->storage, text, true), 0};
        g_array_append_val(pool->strings, string);
    }
    return slot->id;
}

StringId string_pool_add_id(StringPool *pool, Text text)
{
    StringId id = string_pool_add(pool, text);
    if (id && !string_of(pool, id)->canonical) {
        g_autoptr(GString) canonical = g_string_new(NULL);
        if (uuid_parse(text))
            uuid_append_canonical(canonical, text);
        StringId canonical_id =
            canonical->len ? string_pool_add(pool, text_of_string(canonical)) : id;
        string_of(pool, id)->canonical = canonical_id;
    }
    return string_of(pool, id)->canonical;
}

StringId string_pool_limit(const StringPool *pool)
{
    return pool->strings->len;
}

Cell string_pool_cell(const StringPool *pool, StringId id)
{
    return string_of(pool, id)->cell;
}
