/* Cells in, a profile out. Each cell is read once and counted in its column's tally; everything
 * else is then worked out once per distinct spelling. */
#pragma once

#include "base/progress.h"
#include "dictionary_builder.h"
#include "inference.h"

/* Codes and counts are 32 bits wide. */
#define PROFILER_MAX_ROWS G_GUINT64_CONSTANT(4000000000)

typedef struct {
    guint threads;
    Budget *budget;
    bool finds_lookups;    /* for a typed view */
    bool finds_types_only; /* and leaves the other figures empty */
} ProfilerSettings;

typedef struct Profiler Profiler;

/* `evidence` has an item for each column, and is copied. */
Profiler *profiler_new(guint column_count, const Evidence *evidence, ProfilerSettings settings);
void profiler_free(Profiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiler, profiler_free)

Budget *profiler_budget(const Profiler *profiler);

/* A guess at the final count of rows, which only helps to size tables. From any thread. */
void profiler_expect(Profiler *profiler, gsize row_count);

/* Adds a column's next cells. Different columns may be fed from different threads at once. */
void profiler_add(Profiler *profiler, guint column, const Cell *cells, gsize count);

/* Overrules all other evidence of a column's decimal mark. */
void profiler_pin_point(Profiler *profiler, guint column);

/* Whether a column's numbers, from `first_row` on, add up to `total` as far as it has digits. */
bool profiler_adds_up_to(Profiler *profiler, guint column, gsize first_row, Text total);

/* Once, after every column has had the same count of cells. Fails only when interrupted. */
Profile *profiler_finish(Profiler *profiler, const Progress *progress, GError **error);

/* In place of finishing: ends the adding, and then hands over what was counted of each column, with
 * its codes spelled out. Threads may take different columns at once. */
void profiler_seal(Profiler *profiler);
void profiler_take_column(Profiler *profiler, guint column, Dictionary *dictionary, Codes *codes);
