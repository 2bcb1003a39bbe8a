#include "text_list.h"

/* An item is this header, the text and the value. */
typedef struct {
    guint32 text_length;
    guint32 value_length; /* or NO_VALUE */
    guint64 number;
} ItemHeader;

#define NO_VALUE G_MAXUINT32

void text_list_add(TextList *list, Text text, Text value, guint64 number)
{
    ItemHeader header = {(guint32)text.length, value.bytes ? (guint32)value.length : NO_VALUE,
                         number};
    gsize start = list->size;
    list->size += sizeof header + text.length + value.length;
    list->count++;
    budget_trim(list->bytes.budget);
    char *at = (char *)buffer_reserve(&list->bytes, list->size) + start;
    memcpy(at, &header, sizeof header);
    memcpy(at + sizeof header, text.bytes, text.length);
    if (value.bytes)
        memcpy(at + sizeof header + text.length, value.bytes, value.length);
}

bool text_list_step(const TextList *list, TextItem *item)
{
    if (item->end == list->size)
        return false;
    budget_trim(list->bytes.budget);
    ItemHeader header;
    const char *at = (const char *)list->bytes.data + item->end;
    memcpy(&header, at, sizeof header);
    item->text = (Text){at + sizeof header, header.text_length};
    item->value = header.value_length == NO_VALUE
                      ? (Text){0}
                      : (Text){text_end(item->text), header.value_length};
    item->number = header.number;
    item->end += sizeof header + item->text.length + item->value.length;
    return true;
}
