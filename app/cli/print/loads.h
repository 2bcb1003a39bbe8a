/* Prints what import and profile report. */
#pragma once

#include "printer.h"

/* Start from {output}. */
typedef struct {
    const Output *output;
    bool has_printed;
} LoadPrinter;

/* Prints a line for each snapshot. */
AssayLoadListener loads_import_listener(LoadPrinter *printer);

/* In a table, prints a summary of each snapshot. In other formats, prints all results at the end.
 */
AssayLoadListener loads_profile_listener(LoadPrinter *printer);
