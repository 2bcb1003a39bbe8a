/* Turns the values that db-lib delivers into text without loss: ISO dates and plain decimals. */
#pragma once

#include "base/text.h"

/* Without this definition, db-lib exits the process on some return values of a handler. */
#define MSDBLIB 1
#include <sybfront.h>

#include <sybdb.h>

/* The types that db-lib has no names for. */
enum {
    WIRE_UUID = 36,
    WIRE_VARIANT = 98,
    WIRE_CLR = 240,
    WIRE_XML = 241,
};

static inline bool wire_is_text(int type)
{
    return type == SYBCHAR || type == SYBVARCHAR || type == SYBTEXT || type == SYBNTEXT ||
           type == WIRE_XML;
}

/* Returns a column of the current row as text, which lies in `scratch` or in db-lib's row. The
 * bytes of a null are NULL. Text is not validated. An unknown type is written as hexadecimal bytes.
 */
Text wire_to_text(DBPROCESS *process, int column, int type, GString *scratch);

/* Decodes a column that holds UTF-16 as bytes. Each unpaired surrogate becomes U+FFFD, and is added
 * to `unpaired`. */
Text wire_decode_utf16(DBPROCESS *process, int column, GString *scratch, guint64 *unpaired);
