/* The tallies that a column has spilled, one after another in a temporary file. Each *run* is what
 * was counted of some consecutive rows, so a spelling may be in several.
 *
 * All runs' entries, null's apart, are numbered through from 1. */
#pragma once

#include "codes.h"
#include "dictionary.h"

/* Views into the mapped file, which own nothing. */
typedef struct {
    Dictionary dictionary;
    Codes codes;
    gsize base; /* an entry's number is this plus its code */
    gsize next; /* where in the file the next run begins */
} Run;

/* Start from {0}. */
typedef struct {
    TempFile temp_file;
    gsize end; /* of the last whole run */
    gsize entry_count;
    gsize text_size; /* of the long spellings */
} Runs;

bool runs_add(Runs *runs, const Dictionary *dictionary, const Codes *codes);

/* Steps `run`, which starts from {0}, on to the next. False after the last, and on an interrupt.
 * `file` is the mapped spool. */
bool runs_step(const Runs *runs, const Buffer *file, Run *run);
