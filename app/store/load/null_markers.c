#include "null_markers.h"

static inline guint32 length_bit(gsize length)
{
    return 1U << length % 32;
}

void null_markers_init(NullMarkers *nulls, const char *const *markers, bool matches_quoted,
                       guint column_count)
{
    guint count = g_strv_length((GStrv)markers);
    *nulls = (NullMarkers){markers, count, matches_quoted,
                           .counts = g_new0(atomic_uint_fast64_t, (gsize)count * column_count)};
    for (guint i = 0; i < count; i++)
        nulls->lengths[(guchar)*markers[i]] |= length_bit(strlen(markers[i]));
    nulls->lengths[0] |= length_bit(1); /* for a single NUL */
}

void null_markers_clear(NullMarkers *nulls)
{
    g_clear_pointer(&nulls->counts, g_free);
}

/* Rules out most cells by their first byte and their length. A null is never a marker. */
static inline bool may_be_marker(const NullMarkers *nulls, Cell cell)
{
    return cell.length ? nulls->lengths[(guchar)*cell.text] & length_bit(cell.length)
                       : cell.text != NULL;
}

static guint find_marker(const NullMarkers *nulls, Text text)
{
    guint index = 0;
    for (; index < nulls->marker_count; index++) {
        Text rest = text;
        if (text.length ? text_take(&rest, nulls->markers[index]) && !rest.length
                        : !*nulls->markers[index])
            break;
    }
    return index;
}

void null_markers_apply(NullMarkers *nulls, guint column, Cell *cells, gsize count)
{
    atomic_uint_fast64_t *counts = nulls->counts + (gsize)column * nulls->marker_count;
    guint first_marker_count = 0; /* the usual marker is counted here, since atomics are slow */
    for (Cell *cell = cells; cell < cells + count; cell++) {
        if (!may_be_marker(nulls, *cell))
            continue;
        if (cell->length == 1 && !*cell->text) {
            cell->length = 0;
            continue;
        }
        guint marker = find_marker(nulls, cell_text(*cell));
        if (marker == nulls->marker_count || (cell->is_literal && !nulls->matches_quoted))
            continue;
        *cell = (Cell){0};
        if (marker)
            counts[marker]++;
        else
            first_marker_count++;
    }
    if (first_marker_count)
        counts[0] += first_marker_count;
}
