/* Cells in, a profile out. Each cell is read once and counted in its column's tally; everything
 * else is then worked out once per distinct spelling. */
#pragma once

#include "base/progress.h"
#include "dictionary_builder.h"
#include "inference.h"

/* Codes and counts are 32 bits wide. */
#define ENGINE_MOST_ROWS G_GUINT64_CONSTANT(4000000000)

typedef struct {
    guint threads;
    Budget *budget;
    bool finds_lookups;    /* for a typed view */
    bool finds_types_only; /* and leaves the other figures empty */
} EngineSettings;

typedef struct Engine Engine;

/* `evidence` has an item for each column, and is copied. */
Engine *engine_new(guint column_count, const Evidence *evidence, EngineSettings settings);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

const Budget *engine_budget(const Engine *engine);

/* A guess at the final count of rows, which only helps to size tables. From any thread. */
void engine_expect(Engine *engine, gsize row_count);

/* Adds a column's next cells. Different columns may be fed from different threads at once. */
void engine_add(Engine *engine, guint column, const Cell *cells, gsize count);

/* Overrules all other evidence of a column's decimal mark. */
void engine_pin_point(Engine *engine, guint column);

/* Whether a column's numbers, from `first_row` on, add up to `total` as far as it has digits. */
bool engine_adds_up_to(Engine *engine, guint column, gsize first_row, Text total);

/* Once, after every column has had the same count of cells. Fails only when interrupted. */
Profile *engine_finish(Engine *engine, const Progress *progress, GError **error);

/* In place of finishing: ends the adding, and then hands over what was counted of each column, with
 * its codes spelled out. Threads may take different columns at once. */
void engine_seal(Engine *engine);
void engine_take_column(Engine *engine, guint column, Tally *tally, Codes *codes);
