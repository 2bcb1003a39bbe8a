/* SQLite's values, as assay's text. */
#pragma once

#include "base/text.h"

#include <sqlite3.h>

/* Empty for a null. A NUL follows it. */
static inline Text value_text(sqlite3_value *value)
{
    const char *bytes = (const char *)sqlite3_value_text(value);
    return (Text){bytes ? bytes : "", (gsize)sqlite3_value_bytes(value)};
}
