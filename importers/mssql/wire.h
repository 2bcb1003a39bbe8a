/* Spells the values of a row as ISO and plain decimals, with nothing lost. */
#pragma once

#include "base/text.h"
#include "link.h"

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

/* The result lies in `room` or in db-lib's row, and its bytes are NULL for a null. Text is not
 * checked. A type that is unknown is spelled as bytes. */
Text wire_spell(DBPROCESS *process, int column, int type, GString *room);

/* For a column that holds UTF-16 as bytes. Each half of a pair that stands alone becomes U+FFFD,
 * and is counted. */
Text wire_decode_utf16(DBPROCESS *process, int column, GString *room, guint64 *halves);
