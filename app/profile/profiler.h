/* Computes the profile of a table from its cells. Each cell is read once and counted in its
 * column's dictionary. Everything else is then computed once for each distinct text. */
#pragma once

#include "base/progress.h"
#include "dictionary_builder.h"
#include "inference.h"

/* Codes and counts are 32 bits wide. */
#define PROFILER_MAX_ROWS G_GUINT64_CONSTANT(4000000000)

typedef struct {
    guint threads;
    Budget *budget;
    bool finds_lookups;    /* fills in the lookups that a typed view needs */
    bool finds_types_only; /* leaves the other statistics empty */
} ProfilerSettings;

typedef struct Profiler Profiler;

/* `hints` has an item for each column, and is copied. It may be NULL. */
Profiler *profiler_new(guint column_count, const InferenceHints *hints, ProfilerSettings settings);
void profiler_free(Profiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiler, profiler_free)

Budget *profiler_budget(const Profiler *profiler);

/* Gives a guess at the final row count, which helps to size the indexes. Any thread may call it. */
void profiler_expect(Profiler *profiler, gsize row_count);

/* Adds a column's next cells. Different columns may be fed from different threads at once. */
void profiler_add(Profiler *profiler, guint column, const Cell *cells, gsize count);

/* Makes a column's decimal mark the point, whatever its values and hints suggest. */
void profiler_pin_point(Profiler *profiler, guint column);

/* Whether a column's numbers from `first_row` on add up to `total`, to the digits that it has. That
 * tells a row of totals from a row of data. */
bool profiler_adds_up_to(Profiler *profiler, guint column, gsize first_row, Text total);

/* Call it once, when all columns have the same number of cells. It fails only if the step is
 * stopped. */
Profile *profiler_finish(Profiler *profiler, const Progress *progress, GError **error);

/* These two replace profiler_finish for a caller that wants only dictionaries and codes. Seal the
 * profiler once, and then take each column. Threads may take different columns at once. */
void profiler_seal(Profiler *profiler);
void profiler_take_column(Profiler *profiler, guint column, Dictionary *dictionary, Codes *codes);
