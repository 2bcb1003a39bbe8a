/* Counts a column's cells in bounded memory, and notes the code of each.
 *
 * When memory is tight, the tally and the codes go to a temporary file as a run, and counting
 * starts afresh. In the end the runs are merged into just the tally and codes that unlimited memory
 * would have given, though these may then lie in files. */
#pragma once

#include "run_duplicates.h"

typedef struct {
    Dictionary dictionary; /* of the cells since the last run, or of all once it is finished */
    Codes codes;           /* the same, but only after dictionary_builder_finish_codes */
    gsize row_count;
    gsize expected_rows; /* in all; a hint, which may be 0 */

    /* The rest is private. */
    gsize fair_share;
    Runs runs;
    Twins twins;
} DictionaryBuilder;

enum {
    BUILDER_USUAL_RIVALS = 4 /* for one that is a step in a thread's work on a column */
};

/* `rival_count` counters, this one included, grow side by side. */
void dictionary_builder_init(DictionaryBuilder *builder, Budget *budget, guint rival_count);
void dictionary_builder_clear(DictionaryBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DictionaryBuilder, dictionary_builder_clear)

void dictionary_builder_add(DictionaryBuilder *builder, const Cell *cells, gsize count);

/* Adds a row for each entry of `from` but null's, which counts as often as that entry occurs. */
void dictionary_builder_add_respelled(DictionaryBuilder *builder, const Dictionary *from,
                                      Normalizer respell, void *context);

/* Shows each run so far, and last the present tally, with the number of its first row. */
void dictionary_builder_visit(DictionaryBuilder *builder,
                              void (*visit)(void *context, const Dictionary *, const Codes *,
                                            gsize first_row),
                              void *context);

/* About the bytes that the finished tally will have. */
gsize dictionary_builder_weight(const DictionaryBuilder *builder);

/* These come once each after the last addition, in this order. An interrupt may leave all rows
 * null. */
void dictionary_builder_seal(
    DictionaryBuilder *builder); /* frees the memory that only adding needs */
void dictionary_builder_finish(DictionaryBuilder *builder);
void dictionary_builder_finish_codes(
    DictionaryBuilder *builder); /* spelled out; the tally may be gone by then */

/* All three at once. */
void dictionary_builder_complete(DictionaryBuilder *builder);
