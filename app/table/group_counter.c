#include "group_counter.h"

Census census_new(Budget *budget)
{
    Region empty = {.budget = budget};
    return (Census){.code_room = empty, .first_room = empty, .count_room = empty};
}

void census_clear(Census *census)
{
    region_clear(&census->code_room);
    region_clear(&census->first_room);
    region_clear(&census->count_room);
}

void census_gather(Census *census, const Codes *column, const Stretch *stretch)
{
    const guint32 *rows = stretch->rows + stretch->starts[0];
    gsize count = stretch_row_count(stretch);
    guint32 *codes = region_reserve(&census->code_room, sizeof *codes * count);
    const Codes unaliased = *column; /* lets the compiler test the width outside the loop */
    for (gsize i = 0; i < count; i++)
        codes[i] = codes_get(&unaliased, rows[i]);
    census->codes = codes;
    census->firsts = region_reserve(&census->first_room, sizeof(guint32) * count);
    census->counts = region_reserve(&census->count_room, sizeof(guint32) * column->limit);
}
