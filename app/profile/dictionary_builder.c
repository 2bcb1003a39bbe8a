/* The merged tally is the runs' entries in their order, less those that have an earlier twin. So
 * codes still follow first appearance, and long spellings stay where they lie in the file. */
#include "dictionary_builder.h"

#include "base/error.h"

enum {
    MIN_RUN_SIZE = 8 << 10,
    CACHED_RUN_SIZE = 512 << 10,
    INDEX_BYTES_PER_ENTRY = 8,
    ENTRIES_PER_WRITE = 16 << 10,
};

void dictionary_builder_init(DictionaryBuilder *builder, Budget *budget, guint rival_count)
{
    *builder = (DictionaryBuilder){
        .codes.bytes.budget = budget,
        .runs.temp_file.budget = budget,
        .twins.points.budget = budget,
        .fair_share = MAX(budget_working_memory(budget) / 2 / rival_count, MIN_RUN_SIZE)};
    dictionary_init(&builder->dictionary, budget);
}

void dictionary_builder_clear(DictionaryBuilder *builder)
{
    dictionary_clear(&builder->dictionary);
    buffer_clear(&builder->codes.bytes);
    buffer_clear(&builder->twins.points);
    temp_file_clear(&builder->runs.temp_file);
}

static Budget *budget_of(const DictionaryBuilder *builder)
{
    return builder->codes.bytes.budget;
}

static gsize bytes_filled(const DictionaryBuilder *builder)
{
    return sizeof(DictionaryEntry) * builder->dictionary.size + builder->dictionary.arena_used +
           codes_size(&builder->codes);
}

/* A column that has hardly repeated itself gains nothing by an index. From then on it takes each
 * cell as new, in runs that fit the cache and use the same memory over and over. */
static void spill(DictionaryBuilder *builder)
{
    Dictionary *dictionary = &builder->dictionary;
    if (cancel_is_requested(builder->dictionary.entries.budget->cancel) ||
        !runs_add(&builder->runs, dictionary, &builder->codes))
        return;
    bool is_near_unique = dictionary_is_near_unique(dictionary);
    if (dictionary->takes_all_as_new && dictionary->arena.size < 2 * CACHED_RUN_SIZE) {
        dictionary_restart(dictionary);
    } else {
        dictionary_clear(dictionary);
        dictionary_init(dictionary, budget_of(builder));
    }
    dictionary->takes_all_as_new = is_near_unique;
    buffer_clear(&builder->codes.bytes);
    builder->codes = (Codes){.bytes = builder->codes.bytes};
}

/* While memory is tight, at least one counter has more than its share. */
static bool should_spill(const DictionaryBuilder *builder)
{
    const Dictionary *dictionary = &builder->dictionary;
    if (dictionary->takes_all_as_new)
        return bytes_filled(builder) >= MIN(builder->fair_share / 2, CACHED_RUN_SIZE);
    gsize held = dictionary->entries.size + dictionary->arena.size + dictionary->slots.size +
                 builder->codes.bytes.size;
    const Budget *budget = budget_of(builder);
    return held >= builder->fair_share &&
           (budget_is_tight(budget) || held > budget_working_memory(budget) / 2);
}

static void note_codes(DictionaryBuilder *builder, const guint32 *codes, gsize count)
{
    codes_append(&builder->codes, codes, count, builder->dictionary.size);
    builder->row_count += count;
    if (should_spill(builder))
        spill(builder);
}

static void pass_on_hint(DictionaryBuilder *builder)
{
    builder->dictionary.expected_cells =
        MIN(builder->expected_rows, builder->fair_share / INDEX_BYTES_PER_ENTRY);
}

void dictionary_builder_add(DictionaryBuilder *builder, const Cell *cells, gsize count)
{
    pass_on_hint(builder);
    for (gsize done = 0; done < count; done += DICTIONARY_CHUNK) {
        guint32 codes[DICTIONARY_CHUNK];
        gsize chunk = MIN(DICTIONARY_CHUNK, count - done);
        dictionary_add(&builder->dictionary, cells + done, chunk, codes);
        note_codes(builder, codes, chunk);
    }
}

void dictionary_builder_add_respelled(DictionaryBuilder *builder, const Dictionary *from,
                                      Normalizer respell, void *context)
{
    pass_on_hint(builder);
    for (gsize first = 1, count = 0; first < from->size; first += count) {
        guint32 codes[DICTIONARY_CHUNK];
        count =
            dictionary_add_respelled(&builder->dictionary, from, first, respell, context, codes);
        note_codes(builder, codes, count);
    }
}

/* Empty on failure, which is an interrupt. */
static Buffer map_runs(DictionaryBuilder *builder)
{
    Buffer file = {.budget = budget_of(builder)};
    TempFile *temp_file = &builder->runs.temp_file;
    /* The next run overwrites the padding. */
    if (builder->runs.end && temp_file_extend(temp_file, CELL_PADDING))
        buffer_map(&file, temp_file);
    temp_file->size = builder->runs.end;
    return file;
}

void dictionary_builder_visit(DictionaryBuilder *builder,
                              void (*visit)(void *context, const Dictionary *, const Codes *,
                                            gsize first_row),
                              void *context)
{
    g_auto(Buffer) file = map_runs(builder);
    gsize first_row = 0;
    for (Run run = {0}; runs_step(&builder->runs, &file, &run); first_row += run.codes.count)
        visit(context, &run.dictionary, &run.codes, first_row);
    visit(context, &builder->dictionary, &builder->codes, first_row);
}

gsize dictionary_builder_weight(const DictionaryBuilder *builder)
{
    return sizeof(DictionaryEntry) * (builder->runs.entry_count + builder->dictionary.size) +
           builder->runs.text_size + builder->dictionary.arena_used;
}

void dictionary_builder_seal(DictionaryBuilder *builder)
{
    dictionary_seal(&builder->dictionary);
    if (!builder->runs.end)
        return;
    spill(builder);
    dictionary_clear(&builder->dictionary);
    dictionary_init(&builder->dictionary, budget_of(builder));
}

/* Entries on their way to a file. Writing them is quicker than filling a mapping. */
typedef struct {
    TempFile temp_file;
    gsize count;
    DictionaryEntry waiting[ENTRIES_PER_WRITE];
} Outlet;

static inline void emit(Outlet *outlet, DictionaryEntry entry)
{
    outlet->waiting[outlet->count++ % ENTRIES_PER_WRITE] = entry;
    if (outlet->count % ENTRIES_PER_WRITE == 0)
        temp_file_append(&outlet->temp_file, outlet->waiting, sizeof outlet->waiting);
}

/* Returns the count of nulls. */
static guint32 emit_entries(Outlet *outlet, const Runs *runs, const Buffer *file,
                            const Twins *twins)
{
    const SortEntry *twin = twins->points.data;
    gsize twins_left = twins->count;
    guint32 nulls = 0;
    for (Run run = {0}; runs_step(runs, file, &run);) {
        gsize arena_start = (gsize)((char *)run.dictionary.arena.data - (char *)file->data);
        nulls += dictionary_count(&run.dictionary, NULL_CODE);
        for (gsize code = 1; code < run.dictionary.size; code++) {
            DictionaryEntry entry = *dictionary_entry(&run.dictionary, code);
            if (twins_left && (gsize)twin->key == run.base + code) {
                twins_left--;
                entry.count = twin->count;
                if (twin++->code != run.base + code)
                    continue;
            }
            entry.head += entry.tail & DICTIONARY_IS_LONG ? arena_start : 0;
            emit(outlet, entry);
        }
    }
    return nulls;
}

static void gather_entries(DictionaryBuilder *builder)
{
    Dictionary *dictionary = &builder->dictionary;
    g_autofree Outlet *outlet = g_new(Outlet, 1);
    outlet->temp_file = (TempFile){.budget = dictionary->entries.budget};
    outlet->count = 0;
    emit(outlet, (DictionaryEntry){0});
    guint32 nulls = emit_entries(outlet, &builder->runs, &dictionary->arena, &builder->twins);
    Buffer entries = {.budget = budget_of(builder)};
    bool is_whole = !cancel_is_requested(builder->dictionary.entries.budget->cancel) &&
                    temp_file_append(&outlet->temp_file, outlet->waiting,
                                     outlet->count % ENTRIES_PER_WRITE * sizeof(DictionaryEntry)) &&
                    temp_file_extend(&outlet->temp_file, CELL_PADDING) &&
                    buffer_map(&entries, &outlet->temp_file);
    temp_file_clear(&outlet->temp_file);
    if (is_whole) {
        buffer_clear(&dictionary->entries);
        dictionary->entries = entries;
    }
    dictionary->size = is_whole ? outlet->count : 1;
    dictionary_entry(dictionary, NULL_CODE)->count = is_whole ? nulls : (guint32)builder->row_count;
}

void dictionary_builder_finish(DictionaryBuilder *builder)
{
    if (!builder->runs.end)
        return;
    Dictionary *dictionary = &builder->dictionary;
    dictionary->arena = map_runs(builder);
    dictionary->arena_used = builder->runs.text_size;
    builder->twins = twins_find(&builder->runs, &dictionary->arena);
    gather_entries(builder);
    buffer_spill(&builder->twins.points);
    builder->codes.limit = dictionary->size;
}

/* The entries that the merged tally kept, among 32 numbers. */
typedef struct {
    guint32 bits;
    guint32 count_before;
} Kept;

typedef struct {
    const SortEntry *twin; /* the next */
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

void dictionary_builder_finish_codes(DictionaryBuilder *builder)
{
    const Runs *runs = &builder->runs;
    if (!runs->end) {
        codes_spell_out(&builder->codes);
        return;
    }
    g_auto(Buffer) file = map_runs(builder);
    g_auto(Buffer) kept = {.budget = file.budget};
    g_auto(Buffer) maps = {.budget = file.budget};
    Recoder recoder = {builder->twins.points.data, builder->twins.count,
                       buffer_reserve(&kept, sizeof(Kept) * (runs->entry_count / 32 + 1)), 0};
    gsize limit = builder->codes.limit;
    buffer_reserve_in_file(&builder->codes.bytes,
                           builder->row_count * (gsize)codes_width_for(limit));
    for (Run run = {0}; runs_step(runs, &file, &run);) {
        guint32 *map = buffer_reserve(&maps, sizeof *map * run.dictionary.size);
        for (gsize code = 1; code < run.dictionary.size; code++)
            map[code] = merged_code(&recoder, run.base + code);
        codes_append_mapped(&builder->codes, &run.codes, map, limit);
    }
    builder->codes.count = builder->row_count;
    builder->codes.width = codes_width_for(limit);
    buffer_clear(&builder->twins.points);
    temp_file_clear(&builder->runs.temp_file);
}

void dictionary_builder_complete(DictionaryBuilder *builder)
{
    dictionary_builder_seal(builder);
    dictionary_builder_finish(builder);
    dictionary_builder_finish_codes(builder);
}
