/* Of two rows in one group that differ in a column, at least one is in breach of that column. So
 * pairing off a group's rows, none twice, and counting the pairs that differ gives a lower bound
 * for every column at once. It stays one if only some groups are paired, and if only a byte of each
 * code is compared, which one instruction does for sixteen columns. */
#include "row_sample.h"

#include "base/cell.h"

enum {
    LANES = 16,
    BLOCK_ROWS = 1024,
    BATCH_PAIRS = G_MAXUINT8, /* as many as a lane can count */
};

G_STATIC_ASSERT(LANES <= (int)CELL_PADDING); /* the last row's lanes run past the sketch */

typedef guint8 Lanes __attribute__((vector_size(LANES)));

typedef struct {
    guint column_count;
    guint32 allowance;
    guint64 *targets;
    guint pair_count;
    const guint8 *pairs[BATCH_PAIRS][2];     /* not yet compared */
    guint32 bounds[CODED_TABLE_MAX_COLUMNS]; /* of the rows in breach, by column */
} Pairing;

static void draw_block(Worker *worker, gsize block, void *bytes)
{
    const CodedTable table = worker->crew->table;
    gsize end = MIN((block + 1) * BLOCK_ROWS, table.row_count);
    for (guint c = 0; c < table.column_count; c++) {
        const Codes column = table.columns[c];
        for (gsize row = block * BLOCK_ROWS; row < end; row++)
            ((guint8 *)bytes)[row * table.column_count + c] = (guint8)codes_get(&column, row);
    }
}

Sketch sketch_new(Crew *crew)
{
    const CodedTable *table = &crew->table;
    Sketch sketch = {.bytes.budget = crew->settings->budget};
    /* It only saves time, which it would not if it had to be paged. */
    bool fits =
        table->row_count * table->column_count <= budget_working_memory(crew->settings->budget) / 2;
    if (crew->settings->finds_dependencies && fits) {
        sketch.column_count = table->column_count;
        void *bytes = buffer_reserve(&sketch.bytes, table->row_count * table->column_count);
        crew_run(crew,
                 (Stage){"grouping", draw_block, table->row_count / BLOCK_ROWS + 1, bytes, 0});
    }
    return sketch;
}

void sketch_clear(Sketch *sketch)
{
    buffer_clear(&sketch->bytes);
}

static inline Lanes load_lanes(const guint8 *bytes)
{
    Lanes lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
}

static Lanes count_differing(const Pairing *pairing, guint first_column)
{
    Lanes counts = {0};
    for (guint i = 0; i < pairing->pair_count; i++) /* a lane that is true holds -1 */
        counts -= (Lanes)(load_lanes(pairing->pairs[i][0] + first_column) !=
                          load_lanes(pairing->pairs[i][1] + first_column));
    return counts;
}

/* Uses up the batch. False if no target is left. */
static bool compare_pairs(Pairing *pairing)
{
    bool is_any_left = false;
    Lanes counts = {0};
    guint first = G_MAXUINT; /* the column in the first lane */
    for (guint target = pairing->column_count; set_step_down(pairing->targets, &target);) {
        if (target < first) {
            first = MAX(target + 1, LANES) - LANES;
            counts = count_differing(pairing, first);
        }
        pairing->bounds[target] += counts[target - first];
        if (pairing->bounds[target] > pairing->allowance)
            set_remove(pairing->targets, target);
        else
            is_any_left = true;
    }
    pairing->pair_count = 0;
    return is_any_left;
}

static inline bool add_pair(Pairing *pairing, const guint8 *row, const guint8 *other_row)
{
    __builtin_prefetch(row);
    __builtin_prefetch(other_row);
    pairing->pairs[pairing->pair_count][0] = row;
    pairing->pairs[pairing->pair_count][1] = other_row;
    return ++pairing->pair_count < BATCH_PAIRS || compare_pairs(pairing);
}

void sketch_refute(const Sketch *sketch, Trail *trail, guint32 allowance, guint64 *targets)
{
    const guint8 *bytes = sketch->bytes.data;
    gsize width = sketch->column_count;
    if (!set_step_down(targets, &(guint){sketch->column_count}))
        return;
    Pairing pairing; /* too big to zero whole for every set of columns */
    pairing.column_count = sketch->column_count;
    pairing.allowance = allowance;
    pairing.targets = targets;
    pairing.pair_count = 0;
    memset(pairing.bounds, 0, sizeof *pairing.bounds * width);
    Stretch stretch;
    for (guint32 next = 0; trail_read(trail, &next, &stretch);) {
        for (guint32 g = 0; g < stretch.group_count; g++) {
            const guint32 *rows = stretch.rows + stretch.starts[g];
            guint32 half = (stretch.starts[g + 1] - stretch.starts[g]) / 2;
            /* Rows far apart, since in a sorted table neighbours are alike. */
            for (guint32 i = 0; i < half; i++)
                if (!add_pair(&pairing, bytes + rows[i] * width, bytes + rows[half + i] * width))
                    return;
        }
    }
    compare_pairs(&pairing);
}
