/* A list of texts, packed end to end under the budget: a wide table's profile lists millions. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* Start from {.bytes.budget = ...}. */
typedef struct {
    Buffer bytes;
    gsize size;
    gsize count;
} TextList;

/* What its fields mean is up to the list. */
typedef struct {
    Text text;
    Text value; /* its bytes may be NULL */
    guint64 number;
    gsize end; /* in the list */
} TextItem;

void text_list_add(TextList *list, Text text, Text value, guint64 number);

/* Steps `item`, which starts from {0}, on to the next. False after the last. */
bool text_list_step(const TextList *list, TextItem *item);
