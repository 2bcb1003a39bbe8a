#include "row_store.h"

#define NULL_LENGTH G_MAXUINT32

gsize row_store_add(RowStore *store, const Cell *cells, guint count)
{
    gsize offset = store->used;
    store->used += sizeof(guint32) * count;
    for (guint i = 0; i < count; i++)
        store->used += cells[i].length;
    char *lengths = (char *)buffer_reserve(&store->bytes, store->used) + offset;
    char *text = lengths + sizeof(guint32) * count;
    for (guint i = 0; i < count; text += cells[i++].length) {
        guint32 length = cells[i].text ? cells[i].length : NULL_LENGTH;
        memcpy(lengths + sizeof length * i, &length, sizeof length);
        if (cells[i].text)
            copy_padded(text, cell_text(cells[i]));
    }
    return offset;
}

Cell *row_store_get(const RowStore *store, gsize offset, Cell *cells, guint count)
{
    const char *lengths = (const char *)store->bytes.data + offset;
    const char *text = lengths + sizeof(guint32) * count;
    for (guint i = 0; i < count; text += cells[i++].length) {
        guint32 length = 0;
        memcpy(&length, lengths + sizeof length * i, sizeof length);
        cells[i] = length == NULL_LENGTH ? (Cell){0} : (Cell){text, length, true};
    }
    return cells;
}
