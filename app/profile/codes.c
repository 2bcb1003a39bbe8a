#include "codes.h"

enum {
    ROWS_PER_LISTED_REPEAT = 8 /* with more repeats than this, a list saves too little */
};

static inline void put_code(void *bytes, int width, gsize row, guint32 code)
{
    if (width == 1)
        ((guint8 *)bytes)[row] = (guint8)code;
    else if (width == 2)
        ((guint16 *)bytes)[row] = (guint16)code;
    else
        ((guint32 *)bytes)[row] = code;
}

/* Reads the rows in order, in either representation. */
typedef struct {
    Codes codes;
    gsize repeats_passed;
} CodeReader;

static inline guint32 read_next(CodeReader *reader, gsize row)
{
    if (reader->codes.width)
        return codes_get(&reader->codes, row);
    const CodeRepeat *repeats = reader->codes.bytes.data;
    gsize passed = reader->repeats_passed;
    if (passed < reader->codes.repeat_count && repeats[passed].row == row)
        return repeats[reader->repeats_passed++].code;
    return (guint32)(row - passed + 1);
}

static void widen(Codes *codes, int width)
{
    Codes wider = {{.budget = codes->bytes.budget}, codes->count, codes->limit, width, 0};
    void *bytes = buffer_reserve(&wider.bytes, codes->count * (gsize)width);
    CodeReader reader = {*codes, 0};
    FOR_EACH_INDEX (row, 0, wider.count, wider.bytes.budget)
        put_code(bytes, width, row, read_next(&reader, row));
    buffer_clear(&codes->bytes);
    *codes = wider;
}

static void list_repeats(Codes *codes, const guint32 *added, gsize count)
{
    CodeRepeat *repeats =
        buffer_reserve(&codes->bytes, sizeof *repeats * (codes->repeat_count + count));
    gsize listed = codes->repeat_count;
    for (gsize i = 0, row = codes->count; i < count; i++, row++) {
        repeats[listed] = (CodeRepeat){(guint32)row, added[i]};
        listed += added[i] != row - listed + 1;
    }
    codes->repeat_count = listed;
}

void codes_append(Codes *codes, const guint32 *added, gsize count, gsize limit)
{
    gsize total = codes->count + count;
    if (!codes->width && (total + 1 - limit) * ROWS_PER_LISTED_REPEAT <= total) {
        if (total + 1 - limit > codes->repeat_count)
            list_repeats(codes, added, count);
    } else {
        int width = codes_width_for(limit);
        if (width != codes->width)
            widen(codes, width);
        void *bytes = buffer_reserve(&codes->bytes, total * (gsize)width);
        for (gsize i = 0, first = codes->count; i < count; i++)
            put_code(bytes, width, first + i, added[i]);
    }
    codes->count = total;
    codes->limit = limit;
}

void codes_expand(Codes *codes)
{
    if (!codes->width)
        widen(codes, codes_width_for(codes->limit));
}

void codes_append_mapped(Codes *codes, const Codes *from, const guint32 *map, gsize limit)
{
    int width = codes_width_for(limit);
    g_assert(!codes->count || width == codes->width);
    void *bytes = buffer_reserve_all(&codes->bytes, (codes->count + from->count) * (gsize)width);
    CodeReader reader = {*from, 0};
    gsize first = codes->count;
    FOR_EACH_INDEX (row, 0, from->count, codes->bytes.budget)
        put_code(bytes, width, first + row, map[read_next(&reader, row)]);
    *codes = (Codes){codes->bytes, codes->count + from->count, limit, width, 0};
}

void codes_count_rows(const Codes *codes, gsize first_row, guint32 *counts)
{
    CodeReader reader = {*codes, 0};
    FOR_EACH_INDEX (row, 0, codes->count, codes->bytes.budget)
        counts[read_next(&reader, row)] += row >= first_row;
}
