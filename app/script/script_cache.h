/* The compiled code of assay's own scripts. Every profile runs the built-in rules in a new sandbox,
 * so a session keeps their code in order to compile it only once. Threads may share a cache. */
#pragma once

#include <glib.h>

typedef struct ScriptCache ScriptCache;

ScriptCache *script_cache_new(void);
void script_cache_free(ScriptCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScriptCache, script_cache_free)

/* Returns NULL, or code that lasts as long as the cache. A source is known by its address. */
const GByteArray *script_cache_find(ScriptCache *cache, const char *source);

/* Takes the code. If another thread has added the source meanwhile, its code is the one kept. */
void script_cache_add(ScriptCache *cache, const char *source, GByteArray *code);
