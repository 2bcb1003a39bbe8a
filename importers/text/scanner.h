/* Splits the text in a window into delimited records. */
#pragma once

#include "importers/read_options.h"
#include "marks.h"
#include "window.h"

typedef struct {
    Text delimiter; /* "" for a table of one column */
    char quote;     /* 0 for none, like the next */
    char escape;
    Trim trim; /* of the spaces around a field */
} Dialect;

typedef struct {
    Dialect dialect;
    bool is_plain; /* a bare field is all the bytes up to the next mark */
    MarkFinder find_marks;
    GArray *marks; /* of guint64, for the window's present buffer */

    /* Counts of fields so far, by which a dialect is judged. */
    guint stray_quotes; /* began like quoted ones, and were not */
    guint spaced;       /* had spaces trimmed after their delimiter, */
    guint unspaced;     /* and, being bare, had none to trim */
} Scanner;

void scanner_init(Scanner *scanner, Dialect dialect);
void scanner_clear(Scanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scanner, scanner_clear)

/* Must follow each slide of the window. */
void scanner_mark(Scanner *scanner, const Window *window);

/* Takes the next record, or returns false if the window has to slide first. `width` is the table's,
 * or 0 while unknown. Unescaped text goes to `owner`. */
bool scanner_next(Scanner *scanner, Window *window, Record *record, guint width, Batch *owner);
