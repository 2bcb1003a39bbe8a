/* Values and shares as they stand in a message: safe, and measured in columns. */
#pragma once

#include "text.h"

/* Appends any bytes so that none can act on a terminal: controls are spelled out, like \x1b. */
void append_visible(GString *out, Text text);

/* The columns that visible text takes. */
int visible_width(const char *text);

/* The end of as much visible text as fits the width. */
const char *visible_fit(const char *text, int width);

/* Cuts visible text down to `width`, ending it with an ellipsis. */
void truncate_visible(GString *text, int width);

/* A value of the data, visible and cut to `width`; in quotes if its ends would not show. */
char *format_value(Text value, int width);

enum {
    FIGURE_SIZE = 128
};

/* To a few digits. */
#define REAL_TEXT(number) (format_real((char[FIGURE_SIZE]){0}, (number)))
const char *format_real(char *buffer, double number);

/* "2.5%". A share never rounds to none or to all, unless it is. */
#define SHARE_TEXT(part, whole) (format_share((char[FIGURE_SIZE]){0}, (part), (whole)))
const char *format_share(char *buffer, guint64 part, guint64 whole);
