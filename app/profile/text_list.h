/* A list of texts that are stored end to end and count against the budget. The profile of a wide
 * table lists millions. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* Start from {.bytes.budget = ...}. */
typedef struct {
    Buffer bytes;
    gsize size;
    gsize count;
} TextList;

/* The owner of the list defines what the fields mean. */
typedef struct {
    Text text;
    Text value; /* its bytes may be NULL */
    guint64 number;
    gsize end; /* the offset of the next item */
} TextItem;

void text_list_add(TextList *list, Text text, Text value, guint64 number);

/* Advances `item`, which starts from {0}. Returns false after the last. */
bool text_list_step(const TextList *list, TextItem *item);
