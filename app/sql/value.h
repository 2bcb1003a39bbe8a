/* Reads SQLite's values as Text. */
#pragma once

#include "base/text.h"

#include <sqlite3.h>

/* Returns the empty text for a null. A NUL byte follows the text. */
static inline Text value_text(sqlite3_value *value)
{
    const char *bytes = (const char *)sqlite3_value_text(value);
    return (Text){bytes ? bytes : "", (gsize)sqlite3_value_bytes(value)};
}
