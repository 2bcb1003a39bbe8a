/* Prints rows of SQLite values in the format that the user chose, as they come. */
#pragma once

#include "store/cursor.h"
#include "terminal.h"

typedef enum {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
} Format;

extern const char *const FORMAT_NAMES[];

typedef struct {
    Terminal terminal;
    Format format;
    bool is_raw; /* CSV cells that a spreadsheet would run are left as they are */
} Output;

typedef struct Printer Printer;

Printer *printer_new(const Output *output, const char *const *names);

/* NULL stands for a null too. */
void printer_add(Printer *printer, sqlite3_value *const *row);

/* Prints what is left, and frees it. */
void printer_finish(Printer *printer);

void print_rows(const Output *output, const Rows *rows);

/* Prints nothing if not even the first row can be had. */
bool print_cursor(const Output *output, Cursor *cursor, guint64 limit, GError **error);
