#include "group_counter.h"

GroupCounter group_counter_new(Budget *budget)
{
    Buffer empty = {.budget = budget};
    return (GroupCounter){.code_room = empty, .first_room = empty, .count_room = empty};
}

void group_counter_clear(GroupCounter *census)
{
    buffer_clear(&census->code_room);
    buffer_clear(&census->first_room);
    buffer_clear(&census->count_room);
}

void group_counter_gather(GroupCounter *census, const Codes *column, const Stretch *stretch)
{
    const guint32 *rows = stretch->rows + stretch->starts[0];
    gsize count = stretch_row_count(stretch);
    guint32 *codes = buffer_reserve(&census->code_room, sizeof *codes * count);
    const Codes unaliased = *column; /* lets the compiler test the width outside the loop */
    for (gsize i = 0; i < count; i++)
        codes[i] = codes_get(&unaliased, rows[i]);
    census->codes = codes;
    census->firsts = buffer_reserve(&census->first_room, sizeof(guint32) * count);
    census->counts = buffer_reserve(&census->count_room, sizeof(guint32) * column->limit);
}
