/* The merged tally is the runs' entries in their order, less those that have an earlier twin. So
 * codes still follow first appearance, and long spellings stay where they lie in the file. */
#include "dictionary_builder.h"

#include "base/error.h"

enum {
    LEAST_RUN_SIZE = 8 << 10,
    CACHED_RUN_SIZE = 512 << 10,
    INDEX_BYTES_PER_ENTRY = 8,
    ENTRIES_PER_WRITE = 16 << 10,
};

void counter_init(Counter *counter, Budget *budget, guint rival_count)
{
    *counter = (Counter){.codes.bytes.budget = budget,
                         .twins.points.budget = budget,
                         .fair_share = MAX(budget_room(budget) / 2 / rival_count, LEAST_RUN_SIZE)};
    tally_init(&counter->tally, budget);
}

void counter_clear(Counter *counter)
{
    tally_clear(&counter->tally);
    region_clear(&counter->codes.bytes);
    region_clear(&counter->twins.points);
    spool_clear(&counter->runs.spool);
}

static Budget *budget_of(const Counter *counter)
{
    return counter->codes.bytes.budget;
}

static gsize bytes_filled(const Counter *counter)
{
    return sizeof(TallyEntry) * counter->tally.size + counter->tally.arena_used +
           codes_size(&counter->codes);
}

/* A column that has hardly repeated itself gains nothing by an index. From then on it takes each
 * cell as new, in runs that fit the cache and use the same memory over and over. */
static void spill(Counter *counter)
{
    Tally *tally = &counter->tally;
    if (interrupt_is_requested() || !runs_add(&counter->runs, tally, &counter->codes))
        return;
    bool is_near_unique = tally_is_near_unique(tally);
    if (tally->takes_all_as_new && tally->arena.size < 2 * CACHED_RUN_SIZE) {
        tally_restart(tally);
    } else {
        tally_clear(tally);
        tally_init(tally, budget_of(counter));
    }
    tally->takes_all_as_new = is_near_unique;
    region_clear(&counter->codes.bytes);
    counter->codes = (Codes){.bytes = counter->codes.bytes};
}

/* While memory is tight, at least one counter has more than its share. */
static bool should_spill(const Counter *counter)
{
    const Tally *tally = &counter->tally;
    if (tally->takes_all_as_new)
        return bytes_filled(counter) >= MIN(counter->fair_share / 2, CACHED_RUN_SIZE);
    gsize held =
        tally->entries.size + tally->arena.size + tally->slots.size + counter->codes.bytes.size;
    const Budget *budget = budget_of(counter);
    return held >= counter->fair_share &&
           (budget_is_tight(budget) || held > budget_room(budget) / 2);
}

static void note_codes(Counter *counter, const guint32 *codes, gsize count)
{
    codes_append(&counter->codes, codes, count, counter->tally.size);
    counter->row_count += count;
    if (should_spill(counter))
        spill(counter);
}

static void pass_on_hint(Counter *counter)
{
    counter->tally.expected_cells =
        MIN(counter->expected_rows, counter->fair_share / INDEX_BYTES_PER_ENTRY);
}

void counter_add(Counter *counter, const Cell *cells, gsize count)
{
    pass_on_hint(counter);
    for (gsize done = 0; done < count; done += TALLY_CHUNK) {
        guint32 codes[TALLY_CHUNK];
        gsize chunk = MIN(TALLY_CHUNK, count - done);
        tally_add(&counter->tally, cells + done, chunk, codes);
        note_codes(counter, codes, chunk);
    }
}

void counter_add_respelled(Counter *counter, const Tally *from, Respeller respell, void *context)
{
    pass_on_hint(counter);
    for (gsize first = 1, count = 0; first < from->size; first += count) {
        guint32 codes[TALLY_CHUNK];
        count = tally_add_respelled(&counter->tally, from, first, respell, context, codes);
        note_codes(counter, codes, count);
    }
}

/* Empty on failure, which is an interrupt. */
static Region map_runs(Counter *counter)
{
    Region file = {.budget = budget_of(counter)};
    Spool *spool = &counter->runs.spool;
    /* The next run overwrites the padding. */
    if (counter->runs.end && spool_extend(spool, CELL_PADDING))
        region_map(&file, spool);
    spool->size = counter->runs.end;
    return file;
}

void counter_visit(Counter *counter,
                   void (*visit)(void *context, const Tally *, const Codes *, gsize first_row),
                   void *context)
{
    g_auto(Region) file = map_runs(counter);
    gsize first_row = 0;
    for (Run run = {0}; runs_step(&counter->runs, &file, &run); first_row += run.codes.count)
        visit(context, &run.tally, &run.codes, first_row);
    visit(context, &counter->tally, &counter->codes, first_row);
}

gsize counter_weight(const Counter *counter)
{
    return sizeof(TallyEntry) * (counter->runs.entry_count + counter->tally.size) +
           counter->runs.text_size + counter->tally.arena_used;
}

void counter_seal(Counter *counter)
{
    tally_seal(&counter->tally);
    if (!counter->runs.end)
        return;
    spill(counter);
    tally_clear(&counter->tally);
    tally_init(&counter->tally, budget_of(counter));
}

/* Entries on their way to a file. Writing them is quicker than filling a mapping. */
typedef struct {
    Spool spool;
    gsize count;
    TallyEntry waiting[ENTRIES_PER_WRITE];
} Outlet;

static inline void emit(Outlet *outlet, TallyEntry entry)
{
    outlet->waiting[outlet->count++ % ENTRIES_PER_WRITE] = entry;
    if (outlet->count % ENTRIES_PER_WRITE == 0)
        spool_append(&outlet->spool, outlet->waiting, sizeof outlet->waiting);
}

/* Returns the count of nulls. */
static guint32 emit_entries(Outlet *outlet, const Runs *runs, const Region *file,
                            const Twins *twins)
{
    const Point *twin = twins->points.data;
    gsize twins_left = twins->count;
    guint32 nulls = 0;
    for (Run run = {0}; runs_step(runs, file, &run);) {
        gsize arena_start = (gsize)((char *)run.tally.arena.data - (char *)file->data);
        nulls += tally_count(&run.tally, NULL_CODE);
        for (gsize code = 1; code < run.tally.size; code++) {
            TallyEntry entry = *tally_entry(&run.tally, code);
            if (twins_left && (gsize)twin->key == run.base + code) {
                twins_left--;
                entry.count = twin->count;
                if (twin++->code != run.base + code)
                    continue;
            }
            entry.head += entry.tail & TALLY_IS_LONG ? arena_start : 0;
            emit(outlet, entry);
        }
    }
    return nulls;
}

static void gather_entries(Counter *counter)
{
    Tally *tally = &counter->tally;
    g_autofree Outlet *outlet = g_new(Outlet, 1);
    outlet->spool = (Spool){0};
    outlet->count = 0;
    emit(outlet, (TallyEntry){0});
    guint32 nulls = emit_entries(outlet, &counter->runs, &tally->arena, &counter->twins);
    Region entries = {.budget = budget_of(counter)};
    bool is_whole = !interrupt_is_requested() &&
                    spool_append(&outlet->spool, outlet->waiting,
                                 outlet->count % ENTRIES_PER_WRITE * sizeof(TallyEntry)) &&
                    spool_extend(&outlet->spool, CELL_PADDING) &&
                    region_map(&entries, &outlet->spool);
    spool_clear(&outlet->spool);
    if (is_whole) {
        region_clear(&tally->entries);
        tally->entries = entries;
    }
    tally->size = is_whole ? outlet->count : 1;
    tally_entry(tally, NULL_CODE)->count = is_whole ? nulls : (guint32)counter->row_count;
}

void counter_finish(Counter *counter)
{
    if (!counter->runs.end)
        return;
    Tally *tally = &counter->tally;
    tally->arena = map_runs(counter);
    tally->arena_used = counter->runs.text_size;
    counter->twins = twins_find(&counter->runs, &tally->arena);
    gather_entries(counter);
    region_shelve(&counter->twins.points);
    counter->codes.limit = tally->size;
}

/* The entries that the merged tally kept, among 32 numbers. */
typedef struct {
    guint32 bits;
    guint32 count_before;
} Kept;

typedef struct {
    const Point *twin; /* the next */
    gsize twins_left;
    Kept *kept;
    guint32 kept_count;
} Recoder;

/* Entries must come in order. */
static inline guint32 merged_code(Recoder *recoder, gsize number)
{
    Kept *own = &recoder->kept[number / 32];
    gsize first = number;
    if (recoder->twins_left && (gsize)recoder->twin->key == number) {
        recoder->twins_left--;
        first = recoder->twin++->code;
    }
    if (first != number) {
        Kept theirs = recoder->kept[first / 32];
        return theirs.count_before + (guint32)__builtin_popcount(theirs.bits << (31 - first % 32));
    }
    if (!own->bits)
        own->count_before = recoder->kept_count;
    own->bits |= 1U << number % 32;
    return ++recoder->kept_count;
}

void counter_finish_codes(Counter *counter)
{
    const Runs *runs = &counter->runs;
    if (!runs->end) {
        codes_spell_out(&counter->codes);
        return;
    }
    g_auto(Region) file = map_runs(counter);
    g_auto(Region) kept = {.budget = file.budget};
    g_auto(Region) maps = {.budget = file.budget};
    Recoder recoder = {counter->twins.points.data, counter->twins.count,
                       region_reserve(&kept, sizeof(Kept) * (runs->entry_count / 32 + 1)), 0};
    gsize limit = counter->codes.limit;
    region_reserve_for_sweeps(&counter->codes.bytes,
                              counter->row_count * (gsize)codes_width_for(limit));
    for (Run run = {0}; runs_step(runs, &file, &run);) {
        guint32 *map = region_reserve(&maps, sizeof *map * run.tally.size);
        for (gsize code = 1; code < run.tally.size; code++)
            map[code] = merged_code(&recoder, run.base + code);
        codes_append_mapped(&counter->codes, &run.codes, map, limit);
    }
    counter->codes.count = counter->row_count;
    counter->codes.width = codes_width_for(limit);
    region_clear(&counter->twins.points);
    spool_clear(&counter->runs.spool);
}

void counter_complete(Counter *counter)
{
    counter_seal(counter);
    counter_finish(counter);
    counter_finish_codes(counter);
}
