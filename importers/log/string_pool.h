/* Keeps each distinct text of a log once, and gives it a number. A log repeats the same few names
 * in millions of events. */
#pragma once

#include "base/cell.h"

/* Ids count from 1. An empty text has the id 0. */
typedef guint32 StringId;

typedef struct StringPool StringPool;

StringPool *string_pool_new(void);
void string_pool_free(StringPool *pool);

StringId string_pool_add(StringPool *pool, Text text);

/* Adds a text that may be a GUID. All ways of writing one GUID get the id of its form in lower case
 * without braces. */
StringId string_pool_add_id(StringPool *pool, Text text);

/* Every id is below this. */
StringId string_pool_limit(const StringPool *pool);

/* The text lasts as long as the pool. Id 0 gives a null cell. */
Cell string_pool_cell(const StringPool *pool, StringId id);

static inline Text string_pool_text(const StringPool *pool, StringId id)
{
    return cell_text(string_pool_cell(pool, id));
}
