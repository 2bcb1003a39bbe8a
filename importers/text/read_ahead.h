/* Decodes the next block on a thread of its own while the last one is scanned. That pays where the
 * input has to be unpacked or converted, which takes longer than scanning it. */
#pragma once

#include "decoder.h"

enum {
    TEXT_BLOCK_BYTES = 1 << 20
};

typedef struct {
    char *text; /* of TEXT_BLOCK_BYTES */
    gsize length;
    bool is_last;
    double fraction_read;
    GError *error; /* the fault that follows the text, if any */
} TextBlock;

typedef struct ReadAhead ReadAhead;

/* Borrows both, and has them to itself until the last block. */
ReadAhead *read_ahead_new(Input *input, Decoder *decoder);
void read_ahead_free(ReadAhead *ahead);

/* Writes the next block's text to `block->text`, and fills in the rest. */
void read_ahead_next(ReadAhead *ahead, TextBlock *block);
