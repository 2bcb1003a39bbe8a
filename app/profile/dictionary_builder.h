/* Builds a column's dictionary in bounded memory, and records the code of each row.
 *
 * When memory is tight, the dictionary and the codes go to a temporary file as a run, and counting
 * starts afresh. In the end the runs are merged. The result is the same as with unlimited memory,
 * except that it may lie in files. */
#pragma once

#include "runs.h"

typedef struct {
    Dictionary dictionary; /* of the rows since the last run; of all rows once it is finished */
    Codes codes;           /* of the rows since the last run; of all once the codes are finished */
    gsize row_count;
    gsize expected_rows; /* a guess at the final row count, or 0 */

    /* The rest is private. */
    gsize quota; /* it spills only when it holds at least so many bytes */
    Runs runs;
} DictionaryBuilder;

enum {
    /* The `concurrent_count` for a builder that serves one step of a thread's work on a column. */
    BUILDER_USUAL_CONCURRENCY = 4
};

/* `concurrent_count` builders, including this one, grow at the same time and divide the budget. */
void dictionary_builder_init(DictionaryBuilder *builder, Budget *budget, guint concurrent_count);
void dictionary_builder_clear(DictionaryBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DictionaryBuilder, dictionary_builder_clear)

void dictionary_builder_add(DictionaryBuilder *builder, const Cell *cells, gsize count);

/* Adds one row for the normalized text of each entry of `from`, except the entry for null. The
 * dictionary counts that row as often as the entry occurs. */
void dictionary_builder_add_normalized(DictionaryBuilder *builder, const Dictionary *from,
                                       Normalizer normalize, void *context);

/* Visits each run so far, and then the rows since the last run. */
void dictionary_builder_visit(DictionaryBuilder *builder, RunVisitor visit, void *context);

/* Estimates the bytes that the finished dictionary will take. */
gsize dictionary_builder_estimate_size(const DictionaryBuilder *builder);

/* After the last addition, call seal, finish and finish_codes once each and in that order. If the
 * step is stopped, they may leave all rows null. */

/* Frees the memory that only adding needs. */
void dictionary_builder_seal(DictionaryBuilder *builder);

void dictionary_builder_finish(DictionaryBuilder *builder);

/* Leaves the codes ready for codes_get. The dictionary may have been cleared by then. */
void dictionary_builder_finish_codes(DictionaryBuilder *builder);

/* Seals the builder, and finishes its dictionary and its codes. */
void dictionary_builder_complete(DictionaryBuilder *builder);
