#include "codes.h"

static inline void put(void *bytes, int width, gsize row, guint32 code)
{
    if (width == 1)
        ((guint8 *)bytes)[row] = (guint8)code;
    else if (width == 2)
        ((guint16 *)bytes)[row] = (guint16)code;
    else
        ((guint32 *)bytes)[row] = code;
}

static void widen(Codes *codes, int width)
{
    Codes wider = {.bytes.budget = codes->bytes.budget, .count = codes->count, .width = width};
    void *bytes = region_reserve(&wider.bytes, codes->count * (gsize)width);
    for (gsize row = 0; row < codes->count; row++)
        put(bytes, width, row, codes_get(codes, row));
    region_clear(&codes->bytes);
    *codes = wider;
}

void codes_append(Codes *codes, const guint32 *added, gsize count, gsize limit)
{
    gsize total = codes->count + count;
    if (limit == total + 1) {
        codes->count = total;
        return;
    }
    int width = limit <= 1 << 8 ? 1 : (limit <= 1 << 16 ? 2 : 4);
    if (width != codes->width)
        widen(codes, width);
    void *bytes = region_reserve(&codes->bytes, total * (gsize)width);
    for (gsize i = 0, first = codes->count; i < count; i++)
        put(bytes, width, first + i, added[i]);
    codes->count = total;
}
