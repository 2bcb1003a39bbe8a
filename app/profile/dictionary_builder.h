/* Counts a column's cells in bounded memory, and notes the code of each.
 *
 * When memory is tight, the tally and the codes go to a temporary file as a run, and counting
 * starts afresh. In the end the runs are merged into just the tally and codes that unlimited memory
 * would have given, though these may then lie in files. */
#pragma once

#include "run_duplicates.h"

typedef struct {
    Tally tally; /* of the cells since the last run, or of all once it is finished */
    Codes codes; /* the same, but only after counter_finish_codes */
    gsize row_count;
    gsize expected_rows; /* in all; a hint, which may be 0 */

    /* The rest is private. */
    gsize fair_share;
    Runs runs;
    Twins twins;
} Counter;

enum {
    COUNTER_USUAL_RIVALS = 4 /* for one that is a step in a thread's work on a column */
};

/* `rival_count` counters, this one included, grow side by side. */
void counter_init(Counter *counter, Budget *budget, guint rival_count);
void counter_clear(Counter *counter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counter, counter_clear)

void counter_add(Counter *counter, const Cell *cells, gsize count);

/* Adds a row for each entry of `from` but null's, which counts as often as that entry occurs. */
void counter_add_respelled(Counter *counter, const Tally *from, Respeller respell, void *context);

/* Shows each run so far, and last the present tally, with the number of its first row. */
void counter_visit(Counter *counter,
                   void (*visit)(void *context, const Tally *, const Codes *, gsize first_row),
                   void *context);

/* About the bytes that the finished tally will have. */
gsize counter_weight(const Counter *counter);

/* These come once each after the last addition, in this order. An interrupt may leave all rows
 * null. */
void counter_seal(Counter *counter); /* frees the memory that only adding needs */
void counter_finish(Counter *counter);
void counter_finish_codes(Counter *counter); /* spelled out; the tally may be gone by then */

/* All three at once. */
void counter_complete(Counter *counter);
