#include "script_cache.h"

struct ScriptCache {
    GMutex lock;
    GHashTable *code_by_source;
};

ScriptCache *script_cache_new(void)
{
    ScriptCache *cache = g_new(ScriptCache, 1);
    g_mutex_init(&cache->lock);
    cache->code_by_source =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_byte_array_unref);
    return cache;
}

void script_cache_free(ScriptCache *cache)
{
    g_hash_table_unref(cache->code_by_source);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

const GByteArray *script_cache_find(ScriptCache *cache, const char *source)
{
    g_mutex_lock(&cache->lock);
    const GByteArray *code = g_hash_table_lookup(cache->code_by_source, source);
    g_mutex_unlock(&cache->lock);
    return code;
}

void script_cache_add(ScriptCache *cache, const char *source, GByteArray *code)
{
    g_mutex_lock(&cache->lock);
    if (g_hash_table_contains(cache->code_by_source, source))
        g_byte_array_unref(code);
    else
        g_hash_table_insert(cache->code_by_source, (void *)source, code);
    g_mutex_unlock(&cache->lock);
}
