/* Text for people to read: safe, measured in columns, and coloured only where that is wanted. */
#pragma once

#include "base/display.h"

#include <stdio.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_CHART,
    STYLE_WARNING,
    STYLE_FAILURE,
} Style;

typedef struct {
    FILE *stream;
    bool is_tty;
    bool has_colour;
    int width;
} Terminal;

Terminal terminal_open(FILE *stream);

void append_styled(GString *out, const Terminal *terminal, Style style, const char *text);

/* Writes one line, made visible and wrapped at spaces to fit. Later lines keep its indent. */
G_GNUC_PRINTF(3, 4)
void terminal_line(const Terminal *terminal, Style style, const char *format, ...);

/* Writes a message on standard error, after "assay: ". */
void terminal_message(const char *message);
