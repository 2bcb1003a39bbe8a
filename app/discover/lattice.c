/* Adding a column never puts more rows in breach. So a set of columns is a minimal determinant of a
 * target if it holds and every set that is one column smaller fails. Each level lists the sets of
 * one size with the targets that are still open for them, and a set of the next level inherits the
 * targets that all its subsets left open (as in TANE, by Huhtala and others).
 *
 * A set in which some columns determine another exactly groups the rows as it would without that
 * one, so neither it nor any superset is minimal. */
#include "lattice.h"

#include "base/merge_sort.h"

/* A level's entries are arrays of words, laid out as this view shows. */
typedef struct {
    guint64 *open;       /* the targets that the set fails to determine */
    guint64 *determined; /* columns that it is known to determine exactly */
    guint *columns;      /* ascending */
} Entry;

typedef struct {
    guint set_size;
    guint set_words;
    Buffer entries;
    Buffer index; /* of pointers to the entries, by their columns; once the level is complete */
    gsize count;
} Level;

typedef struct {
    const Sketch *sketch;
    guint32 allowance;
    Level below;
    Level level; /* being filled */
} Climb;

/* An entry in the making. */
typedef struct {
    ColumnSet open;
    ColumnSet determined;
    guint columns[CODED_TABLE_MAX_COLUMNS];
} Candidate;

static gsize entry_size(const Level *level)
{
    return sizeof(guint64) * (2 * level->set_words + (level->set_size + 1) / 2);
}

static Entry entry_at(const Level *level, const void *start)
{
    guint64 *words = (guint64 *)start;
    return (Entry){words, words + level->set_words, (guint *)(words + 2 * level->set_words)};
}

static gsize entry_cost(const Level *level)
{
    return entry_size(level) + sizeof(void *);
}

static Entry level_get(const Level *level, gsize rank)
{
    return entry_at(level, ((const void **)level->index.data)[rank]);
}

static void level_add(Level *level, const Candidate *candidate)
{
    gsize start = entry_size(level) * level->count++;
    char *entries = buffer_reserve(&level->entries, start + entry_size(level));
    Entry entry = entry_at(level, entries + start);
    set_copy(entry.open, candidate->open, level->set_words);
    set_copy(entry.determined, candidate->determined, level->set_words);
    memcpy(entry.columns, candidate->columns, sizeof(guint) * level->set_size);
}

static void level_clear(Level *level, Crew *crew)
{
    crew_release(crew, entry_cost(level) * level->count);
    buffer_clear(&level->index);
    buffer_clear(&level->entries);
}

/* Orders an entry's columns against `columns` without the one at `skipped`. */
static int compare_columns(const Level *level, Entry entry, const guint *columns, guint skipped)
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

static void level_sort(Level *level)
{
    const void **index = buffer_reserve_all(&level->index, sizeof *index * level->count);
    for (gsize i = 0; i < level->count; i++)
        index[i] = (const char *)level->entries.data + entry_size(level) * i;
    merge_sort(index, level->count, compare_entries, level, level->index.budget);
}

static bool find_subset(const Level *below, const guint *columns, guint skipped, Entry *entry)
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

/* Narrows the open targets to those of every subset. False if none is left. */
static bool inherit(Candidate *candidate, const Level *below)
{
    for (guint i = 0; i <= below->set_size; i++) {
        Entry subset;
        if (!find_subset(below, candidate->columns, i, &subset) ||
            set_has(subset.determined, candidate->columns[i]))
            return false;
        set_intersect(candidate->open, subset.open, below->set_words);
        set_remove(candidate->open, candidate->columns[i]);
        if (!set_count(candidate->open, below->set_words))
            return false;
    }
    return true;
}

/* Records and closes the targets that the candidate determines. */
static void try_targets(Worker *worker, const Climb *climb, Candidate *candidate)
{
    Crew *crew = worker->crew;
    guint size = climb->level.set_size;
    guint key = crew->table.column_count;
    /* Then a constant column is a minimal key, as the empty set may not be one, and must stay. */
    bool is_any_column_a_key = crew->table.row_count - 1 <= climb->allowance;
    ColumnSet hopeful;
    set_copy(hopeful, candidate->open, crew->set_words);
    if (size == 0)
        set_remove(hopeful, key);
    trail_follow(worker->trail, candidate->columns, size);
    sketch_refute(climb->sketch, worker->trail, climb->allowance, hopeful);
    memset(candidate->determined, 0, sizeof(guint64) * crew->set_words);
    bool is_key = false;
    for (guint target = key + 1; set_step_down(hopeful, &target);) {
        Breach breach;
        if (!crew_goes_on(crew))
            return;
        if (!breach_measure(&breach, worker->trail, &worker->census,
                            crew_target_codes(crew, target), climb->allowance))
            continue;
        set_remove(candidate->open, target);
        if (!breach.rows && !is_any_column_a_key)
            set_add(candidate->determined, target);
        /* They would only repeat the key's own, once for every column. */
        breach.violation_count *= !is_key;
        is_key |= target == key;
        if (breach.rows || !climb->allowance)
            crew_record(crew, candidate->columns, size, target, &breach);
    }
}

static void visit(Worker *worker, Climb *climb, Candidate *candidate)
{
    Crew *crew = worker->crew;
    try_targets(worker, climb, candidate);
    if (climb->level.set_size < crew->settings->max_columns &&
        set_count(candidate->open, crew->set_words) &&
        crew_claim(crew, entry_cost(&climb->level))) {
        g_mutex_lock(&crew->lock);
        level_add(&climb->level, candidate);
        g_mutex_unlock(&crew->lock);
    }
}

static void visit_empty_set(Worker *worker, gsize number G_GNUC_UNUSED, void *climb)
{
    Candidate candidate;
    set_copy(candidate.open, worker->crew->targets, worker->crew->set_words);
    visit(worker, climb, &candidate);
}

/* There is a task for each entry below and each column, of which only later ones extend it. */
static void visit_extension(Worker *worker, gsize number, void *context)
{
    Climb *climb = context;
    const Level *below = &climb->below;
    Entry base = level_get(below, number / worker->crew->table.column_count);
    guint column = (guint)(number % worker->crew->table.column_count);
    if (below->set_size && column <= base.columns[below->set_size - 1])
        return;
    Candidate candidate;
    memcpy(candidate.columns, base.columns, sizeof(guint) * below->set_size);
    candidate.columns[below->set_size] = column;
    set_copy(candidate.open, base.open, below->set_words);
    if (inherit(&candidate, below))
        visit(worker, climb, &candidate);
}

/* Guesses the work of the levels after this one, as a multiple of its own, from how the last grew.
 * On real tables each level grows by about two thirds of the factor by which the one before did. */
static double foresee(const Crew *crew, const Level *level, double growth)
{
    double total = 0;
    double work = 1;
    guint largest = MIN(crew->settings->max_columns, crew->table.column_count);
    for (guint size = level->set_size; size < largest; size++) {
        growth *= 2.0 / 3;
        work *= growth;
        total += work;
    }
    return total;
}

void lattice_search(Crew *crew, const Sketch *sketch, guint32 allowance)
{
    const char *name = allowance ? "searching further" : "searching";
    Buffer nothing = {.budget = crew->settings->budget};
    Climb climb = {sketch, allowance, .below.count = 1,
                   .level = {0, crew->set_words, nothing, nothing, 0}};
    crew_run(crew, (Stage){name, visit_empty_set, 1, &climb, 0});
    while (climb.level.count && !crew_has_stopped(crew)) {
        double growth = (double)climb.level.count / (double)climb.below.count;
        climb.below = climb.level;
        climb.level = (Level){climb.below.set_size + 1, crew->set_words, nothing, nothing, 0};
        level_sort(&climb.below);
        crew_run(crew, (Stage){name, visit_extension, climb.below.count * crew->table.column_count,
                               &climb, foresee(crew, &climb.level, growth)});
        level_clear(&climb.below, crew);
    }
    level_clear(&climb.level, crew);
}
