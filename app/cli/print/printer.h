/* Prints rows as they come, in the format that the user chose. */
#pragma once

#include "api/assay.h"
#include "grid.h"
#include "progress_bar.h"

/* Where results go, and in what form. */
typedef struct {
    Terminal terminal;
    ResultFormat format;
    bool is_raw;      /* CSV cells that a spreadsheet would run are left as they are */
    ProgressBar *bar; /* that shares the screen; may be NULL */
} Output;

/* Erases the progress bar, which must happen before anything is printed. Returns the terminal. */
const Terminal *output_begin(const Output *output);

/* Start from {output}. It owns memory only between a listener's on_columns and on_end. */
typedef struct {
    const Output *output;
    AssayRecordListener listener;
    guint column_count;
    guint64 row_count;
    Grid *grid;           /* for the table format */
    RecordWriter *writer; /* for the other formats */
} Printer;

const AssayRecordListener *printer_listener(Printer *printer);

/* A listener that prints to the output. It lasts to the end of the enclosing block. */
#define PRINT_RECORDS(to) printer_listener(&(Printer){.output = (to)})

void print_rows(const Output *output, const AssayRows *rows);
