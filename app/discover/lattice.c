/* Adding a column never makes more rows violate a constraint. So a set of columns is a minimal
 * determinant of a target if it holds, and every set that is one column smaller fails. Each level
 * lists the sets of one size, with the targets that are still open for them. A set of the next
 * level inherits the targets that all its subsets left open (as in TANE, by Huhtala and others).
 *
 * If some columns of a set determine another of its columns exactly, the set groups the rows as it
 * would without that column. So neither it nor any superset is minimal.
 *
 * Before the violations of a set are counted, a lower bound refutes most of its targets at once. If
 * two rows of one group differ in a column, at least one of them violates the dependency on that
 * column. So a group's rows are paired off, none twice, and the pairs that differ are counted. This
 * is still a lower bound if only some groups are paired, and if only the low byte of each code is
 * compared. One instruction does that for sixteen columns, on a row-major copy of the low bytes. */
#include "lattice.h"

#include "base/merge_sort.h"

/* Lower bounds */

enum {
    VECTOR_SIZE = 16,
    BLOCK_ROWS = 1024,
    BATCH_PAIRS = G_MAXUINT8, /* as many as one byte of a vector can count */
};

G_STATIC_ASSERT(VECTOR_SIZE <= (int)CELL_PADDING); /* the last row's vector runs past the copy */

typedef guint8 ByteVector __attribute__((vector_size(VECTOR_SIZE)));

typedef struct {
    guint column_count;
    guint32 allowance;
    guint64 *targets;
    guint pair_count;
    const guint8 *pairs[BATCH_PAIRS][2];     /* rows that are not yet compared */
    guint32 bounds[CODED_TABLE_MAX_COLUMNS]; /* of the violating rows, by column */
} LowerBounds;

static void copy_block(Worker *worker, gsize block, void *bytes)
{
    const CodedTable table = worker->pool->table;
    gsize end = MIN((block + 1) * BLOCK_ROWS, table.row_count);
    for (guint c = 0; c < table.column_count; c++) {
        const Codes column = table.columns[c];
        budget_trim(column.bytes.budget);
        for (gsize row = block * BLOCK_ROWS; row < end; row++)
            ((guint8 *)bytes)[row * table.column_count + c] = (guint8)codes_get(&column, row);
    }
}

/* The copy only saves time, which it would not do from a file. A template goes without it, because
 * only some columns of its table are loaded. */
static void copy_low_bytes(WorkerPool *pool)
{
    gsize size = pool->table.row_count * pool->table.column_count;
    if (pool->low_bytes.data || !pool->settings->finds_dependencies || pool->template ||
        size > budget_working_memory(pool->settings->budget) / 2)
        return;
    worker_pool_run(pool,
                    (SearchPhase){"grouping", copy_block, pool->table.row_count / BLOCK_ROWS + 1,
                                  buffer_reserve(&pool->low_bytes, size), 0});
}

static inline ByteVector load_vector(const guint8 *bytes)
{
    ByteVector vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

static ByteVector count_differing(const LowerBounds *bounds, guint first_column)
{
    ByteVector counts = {0};
    for (guint i = 0; i < bounds->pair_count; i++) /* a comparison gives -1 where it is true */
        counts -= (ByteVector)(load_vector(bounds->pairs[i][0] + first_column) !=
                               load_vector(bounds->pairs[i][1] + first_column));
    return counts;
}

/* Compares the waiting pairs, and removes the targets that they refute. Returns false if no target
 * is left. */
static bool compare_pairs(LowerBounds *bounds)
{
    bool is_any_left = false;
    ByteVector counts = {0};
    guint first = G_MAXUINT; /* the column of the first byte of `counts` */
    for (guint target = bounds->column_count; column_set_previous(bounds->targets, &target);) {
        if (target < first) {
            first = MAX(target + 1, VECTOR_SIZE) - VECTOR_SIZE;
            counts = count_differing(bounds, first);
        }
        bounds->bounds[target] += counts[target - first];
        if (bounds->bounds[target] > bounds->allowance)
            column_set_remove(bounds->targets, target);
        else
            is_any_left = true;
    }
    bounds->pair_count = 0;
    return is_any_left;
}

static inline bool add_pair(LowerBounds *bounds, const guint8 *row, const guint8 *other_row)
{
    __builtin_prefetch(row);
    __builtin_prefetch(other_row);
    bounds->pairs[bounds->pair_count][0] = row;
    bounds->pairs[bounds->pair_count][1] = other_row;
    return ++bounds->pair_count < BATCH_PAIRS || compare_pairs(bounds);
}

/* Removes targets that the selected columns are sure to fail. Those that remain may fail too. */
static void refute_targets(const Worker *worker, guint32 allowance, guint64 *targets)
{
    const guint8 *bytes = worker->pool->low_bytes.data;
    gsize width = worker->pool->table.column_count;
    if (!bytes || !column_set_previous(targets, &(guint){(guint)width}))
        return;
    LowerBounds bounds; /* too big to be zeroed whole for every set of columns */
    bounds.column_count = (guint)width;
    bounds.allowance = allowance;
    bounds.targets = targets;
    bounds.pair_count = 0;
    memset(bounds.bounds, 0, sizeof *bounds.bounds * width);
    GroupList chunk;
    for (guint32 next = 0; partition_cache_read(worker->partitions, &next, &chunk);) {
        for (guint32 g = 0; g < chunk.group_count; g++) {
            const guint32 *rows = chunk.rows + chunk.starts[g];
            guint32 half = (chunk.starts[g + 1] - chunk.starts[g]) / 2;
            /* The paired rows lie far apart, because neighbours in a sorted table are alike. */
            for (guint32 i = 0; i < half; i++)
                if (!add_pair(&bounds, bytes + rows[i] * width, bytes + rows[half + i] * width))
                    return;
        }
    }
    compare_pairs(&bounds);
}

/* Levels */

/* A view of one set of a level. The three arrays lie one after the other. */
typedef struct {
    guint64 *open;       /* the targets that the set fails to determine */
    guint64 *determined; /* columns that it is known to determine exactly */
    guint *columns;      /* ascending */
} LevelEntry;

/* A set that is being tested, before it is packed into its level. */
typedef struct {
    ColumnSet open;
    ColumnSet determined;
    guint columns[CODED_TABLE_MAX_COLUMNS];
} CandidateSet;

/* The sets of one size that have open targets. */
typedef struct {
    guint set_size;
    guint set_words;
    Buffer entries;
    Buffer index; /* pointers to the entries, sorted by their columns once the level is complete */
    gsize count;
} LatticeLevel;

typedef struct {
    guint32 allowance;
    LatticeLevel below;
    LatticeLevel level; /* the one that is being filled */
} Lattice;

static gsize entry_size(const LatticeLevel *level)
{
    return sizeof(guint64) * (2 * level->set_words + (level->set_size + 1) / 2);
}

static gsize entry_size_with_index(const LatticeLevel *level)
{
    return entry_size(level) + sizeof(void *);
}

static LevelEntry entry_at(const LatticeLevel *level, const void *start)
{
    guint64 *words = (guint64 *)start;
    return (LevelEntry){words, words + level->set_words, (guint *)(words + 2 * level->set_words)};
}

static LevelEntry level_get(const LatticeLevel *level, gsize rank)
{
    return entry_at(level, ((const void **)level->index.data)[rank]);
}

static void level_add(LatticeLevel *level, const CandidateSet *candidate)
{
    gsize start = entry_size(level) * level->count++;
    char *entries = buffer_reserve(&level->entries, start + entry_size(level));
    LevelEntry entry = entry_at(level, entries + start);
    column_set_copy(entry.open, candidate->open, level->set_words);
    column_set_copy(entry.determined, candidate->determined, level->set_words);
    memcpy(entry.columns, candidate->columns, sizeof(guint) * level->set_size);
}

static void level_clear(LatticeLevel *level, WorkerPool *pool)
{
    worker_pool_release(pool, entry_size_with_index(level) * level->count);
    buffer_clear(&level->index);
    buffer_clear(&level->entries);
}

/* Orders an entry's columns against `columns` without the one at the index `skipped`. */
static int compare_columns(const LatticeLevel *level, LevelEntry entry, const guint *columns,
                           guint skipped)
{
    int order = 0;
    for (guint i = 0; !order && i < level->set_size; i++)
        order = (int)entry.columns[i] - (int)columns[i + (i >= skipped)];
    return order;
}

static int compare_entries(const void *a, const void *b, void *level)
{
    return compare_columns(level, entry_at(level, a), entry_at(level, b).columns, G_MAXUINT);
}

static void level_sort(LatticeLevel *level)
{
    const void **index = buffer_reserve_all(&level->index, sizeof *index * level->count);
    for (gsize i = 0; i < level->count; i++)
        index[i] = (const char *)level->entries.data + entry_size(level) * i;
    merge_sort(index, level->count, compare_entries, level, level->index.budget);
}

static bool find_subset(const LatticeLevel *below, const guint *columns, guint skipped,
                        LevelEntry *entry)
{
    for (gsize low = 0, high = below->count; low < high;) {
        gsize middle = low + (high - low) / 2;
        *entry = level_get(below, middle);
        int order = compare_columns(below, *entry, columns, skipped);
        if (order == 0)
            return true;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* The search */

/* Narrows the open targets to those that every subset left open. Returns false if none is left. */
static bool inherit_targets(CandidateSet *candidate, const LatticeLevel *below)
{
    for (guint i = 0; i <= below->set_size; i++) {
        LevelEntry subset;
        if (!find_subset(below, candidate->columns, i, &subset) ||
            column_set_has(subset.determined, candidate->columns[i]))
            return false;
        column_set_intersect(candidate->open, subset.open, below->set_words);
        column_set_remove(candidate->open, candidate->columns[i]);
        if (!column_set_count(candidate->open, below->set_words))
            return false;
    }
    return true;
}

/* Records the targets that the candidate determines, and closes them. */
static void test_targets(Worker *worker, const Lattice *lattice, CandidateSet *candidate)
{
    WorkerPool *pool = worker->pool;
    const CandidateTemplate *template = pool->template;
    guint size = lattice->level.set_size;
    guint key = pool->table.column_count;
    memset(candidate->determined, 0, sizeof(guint64) * pool->set_words);
    ColumnSet tested = {0};
    column_set_copy(tested, candidate->open, pool->set_words);
    /* An empty set of columns is never a key. To SSIS it is not a determinant either. */
    if (size == 0 && !template)
        column_set_remove(tested, key);
    else if (size == 0 && !template->named->count)
        return;
    /* If the allowance makes any column a key, a constant column is a minimal one and must stay. */
    bool prunes_determined = !template && pool->table.row_count - 1 > lattice->allowance;
    partition_cache_select(worker->partitions, candidate->columns, size);
    refute_targets(worker, lattice->allowance, tested);
    bool is_key = false;
    for (guint target = key + 1; column_set_previous(tested, &target) && worker_pool_pulse(pool);) {
        if (!violations_count(&worker->violations, worker->partitions,
                              worker_pool_target_codes(pool, target), lattice->allowance))
            continue;
        guint32 rows = worker->violations.violating_rows;
        if (!template || !template->extends_passing)
            column_set_remove(candidate->open, target);
        if (!rows && prunes_determined)
            column_set_add(candidate->determined, target);
        /* The violations of a key's dependencies would only repeat those of the key. */
        g_autoptr(GArray) violations =
            rows && !is_key ? violations_list(&worker->violations) : NULL;
        is_key |= target == key;
        if (rows || !lattice->allowance || template)
            worker_pool_record(pool, candidate->columns, size, target, rows, violations);
    }
}

static void visit(Worker *worker, Lattice *lattice, CandidateSet *candidate)
{
    WorkerPool *pool = worker->pool;
    test_targets(worker, lattice, candidate);
    if (lattice->level.set_size < pool->settings->max_columns &&
        column_set_count(candidate->open, pool->set_words) &&
        worker_pool_claim(pool, entry_size_with_index(&lattice->level))) {
        g_mutex_lock(&pool->lock);
        level_add(&lattice->level, candidate);
        g_mutex_unlock(&pool->lock);
    }
}

static void visit_empty_set(Worker *worker, gsize number G_GNUC_UNUSED, void *lattice)
{
    CandidateSet candidate;
    column_set_copy(candidate.open, worker->pool->targets, worker->pool->set_words);
    visit(worker, lattice, &candidate);
}

/* There is a task for each entry of the level below and each column. Only a column that comes after
 * all of the entry's extends it, so that each set is visited once. */
static void visit_extension(Worker *worker, gsize number, void *context)
{
    Lattice *lattice = context;
    const WorkerPool *pool = worker->pool;
    const LatticeLevel *below = &lattice->below;
    LevelEntry base = level_get(below, number / pool->table.column_count);
    guint column = (guint)(number % pool->table.column_count);
    if ((below->set_size && column <= base.columns[below->set_size - 1]) ||
        !column_set_has(pool->addable, column))
        return;
    CandidateSet candidate;
    memcpy(candidate.columns, base.columns, sizeof(guint) * below->set_size);
    candidate.columns[below->set_size] = column;
    column_set_copy(candidate.open, base.open, below->set_words);
    if (inherit_targets(&candidate, below))
        visit(worker, lattice, &candidate);
}

/* Estimates the work of all later levels, as a multiple of this level's. On real tables each level
 * grows by about two thirds of the factor by which the one before it grew. */
static double estimate_later_work(const WorkerPool *pool, const LatticeLevel *level, double growth)
{
    double total = 0;
    double work = 1;
    guint largest = MIN(pool->settings->max_columns, pool->table.column_count);
    for (guint size = level->set_size; size < largest; size++) {
        growth *= 2.0 / 3;
        work *= growth;
        total += work;
    }
    return total;
}

void lattice_search(WorkerPool *pool, guint32 allowance)
{
    const char *name = allowance && !pool->template ? "searching further" : "searching";
    copy_low_bytes(pool);
    Buffer empty = {.budget = pool->settings->budget};
    Lattice lattice = {allowance, .below.count = 1, .level = {0, pool->set_words, empty, empty, 0}};
    worker_pool_run(pool, (SearchPhase){name, visit_empty_set, 1, &lattice, 0});
    while (lattice.level.count && !worker_pool_has_stopped(pool)) {
        double growth = (double)lattice.level.count / (double)lattice.below.count;
        lattice.below = lattice.level;
        lattice.level =
            (LatticeLevel){lattice.below.set_size + 1, pool->set_words, empty, empty, 0};
        level_sort(&lattice.below);
        worker_pool_run(pool,
                        (SearchPhase){name, visit_extension,
                                      lattice.below.count * pool->table.column_count, &lattice,
                                      estimate_later_work(pool, &lattice.level, growth)});
        level_clear(&lattice.below, pool);
    }
    level_clear(&lattice.level, pool);
}
