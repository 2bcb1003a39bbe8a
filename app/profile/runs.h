/* The dictionaries that a column has spilled to a temporary file, and their merging.
 *
 * A *run* is the dictionary and the codes of some consecutive rows, so one text may occur in
 * several runs. Merging gives exactly the dictionary and codes that unlimited memory would have
 * given. They lie in files.
 *
 * A *step* is the current command, or one step of a job. It is stopped through the budget's cancel
 * token, by the user or when a file fails. The result is then valid but incomplete. */
#pragma once

#include "codes.h"
#include "dictionary.h"

typedef struct {
    gsize entry_count; /* of all runs, without the entries for null */
    gsize text_size;   /* of their long texts */

    /* The rest is private. */
    TempFile file;
    gsize end; /* of the last complete run in the file */
    Buffer duplicates;
    gsize duplicate_count;
} Runs;

void runs_init(Runs *runs, Budget *budget);
void runs_clear(Runs *runs);

static inline bool runs_are_empty(const Runs *runs)
{
    return !runs->end;
}

/* Writes a run. A failure stops the step. */
bool runs_add(Runs *runs, const Dictionary *dictionary, const Codes *codes);

/* `first_row` is the number of rows before the run. The arguments last only for the call. */
typedef void (*RunVisitor)(void *context, const Dictionary *dictionary, const Codes *codes,
                           gsize first_row);

void runs_visit(Runs *runs, RunVisitor visit, void *context);

/* Fills an empty dictionary. Returns false, and leaves it without values, if the step stopped. */
bool runs_merge_dictionaries(Runs *runs, Dictionary *merged);

/* Appends the code of each row in the merged dictionary. That dictionary must have been made, but
 * may have been cleared since. */
void runs_merge_codes(Runs *runs, Codes *merged, gsize dictionary_size);
