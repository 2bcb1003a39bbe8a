/* Decides when a column spills. runs.c writes and merges what it has spilled. */
#include "dictionary_builder.h"

enum {
    MIN_RUN_SIZE = 8 << 10,
    CACHED_RUN_SIZE = 512 << 10,
    INDEX_BYTES_PER_ENTRY = 8,
};

void dictionary_builder_init(DictionaryBuilder *builder, Budget *budget, guint concurrent_count)
{
    *builder = (DictionaryBuilder){
        .codes.bytes.budget = budget,
        .quota = MAX(budget_working_memory(budget) / 2 / concurrent_count, MIN_RUN_SIZE)};
    dictionary_init(&builder->dictionary, budget);
    runs_init(&builder->runs, budget);
}

void dictionary_builder_clear(DictionaryBuilder *builder)
{
    dictionary_clear(&builder->dictionary);
    codes_clear(&builder->codes);
    runs_clear(&builder->runs);
}

static Budget *budget_of(const DictionaryBuilder *builder)
{
    return builder->codes.bytes.budget;
}

static void renew_dictionary(DictionaryBuilder *builder)
{
    dictionary_clear(&builder->dictionary);
    dictionary_init(&builder->dictionary, budget_of(builder));
}

/* A column with hardly any repeats gains nothing from an index. After its first run, it takes each
 * cell as new. Its runs then fit the cache, and reuse the same memory. */
static void spill(DictionaryBuilder *builder)
{
    Dictionary *dictionary = &builder->dictionary;
    if (cancel_is_requested(budget_of(builder)->cancel) ||
        !runs_add(&builder->runs, dictionary, &builder->codes))
        return;
    bool is_near_unique = dictionary_is_near_unique(dictionary);
    if (dictionary->takes_all_as_new && dictionary->arena.size < 2 * CACHED_RUN_SIZE)
        dictionary_restart(dictionary);
    else
        renew_dictionary(builder);
    dictionary->takes_all_as_new = is_near_unique;
    codes_clear(&builder->codes);
}

/* While memory is tight, at least one builder holds more than its quota. */
static bool should_spill(const DictionaryBuilder *builder)
{
    const Dictionary *dictionary = &builder->dictionary;
    if (dictionary->takes_all_as_new) {
        gsize filled = sizeof(DictionaryEntry) * dictionary->size + dictionary->arena_used +
                       codes_size(&builder->codes);
        return filled >= MIN(builder->quota / 2, CACHED_RUN_SIZE);
    }
    gsize held = dictionary->entries.size + dictionary->arena.size + dictionary->slots.size +
                 builder->codes.bytes.size;
    const Budget *budget = budget_of(builder);
    return held >= builder->quota &&
           (budget_is_tight(budget) || held > budget_working_memory(budget) / 2);
}

static void add_codes(DictionaryBuilder *builder, const guint32 *codes, gsize count)
{
    codes_append(&builder->codes, codes, count, builder->dictionary.size);
    builder->row_count += count;
    if (should_spill(builder))
        spill(builder);
}

static void set_expected_cells(DictionaryBuilder *builder)
{
    builder->dictionary.expected_cells =
        MIN(builder->expected_rows, builder->quota / INDEX_BYTES_PER_ENTRY);
}

void dictionary_builder_add(DictionaryBuilder *builder, const Cell *cells, gsize count)
{
    set_expected_cells(builder);
    for (gsize done = 0; done < count; done += DICTIONARY_CHUNK) {
        guint32 codes[DICTIONARY_CHUNK];
        gsize chunk = MIN(DICTIONARY_CHUNK, count - done);
        dictionary_add(&builder->dictionary, cells + done, chunk, codes);
        add_codes(builder, codes, chunk);
    }
}

void dictionary_builder_add_normalized(DictionaryBuilder *builder, const Dictionary *from,
                                       Normalizer normalize, void *context)
{
    set_expected_cells(builder);
    for (gsize first = 1, count = 0; first < from->size; first += count) {
        guint32 codes[DICTIONARY_CHUNK];
        count =
            dictionary_add_normalized(&builder->dictionary, from, first, normalize, context, codes);
        add_codes(builder, codes, count);
    }
}

void dictionary_builder_visit(DictionaryBuilder *builder, RunVisitor visit, void *context)
{
    runs_visit(&builder->runs, visit, context);
    visit(context, &builder->dictionary, &builder->codes,
          builder->row_count - builder->codes.count);
}

gsize dictionary_builder_estimate_size(const DictionaryBuilder *builder)
{
    return sizeof(DictionaryEntry) * (builder->runs.entry_count + builder->dictionary.size) +
           builder->runs.text_size + builder->dictionary.arena_used;
}

void dictionary_builder_seal(DictionaryBuilder *builder)
{
    dictionary_seal(&builder->dictionary);
    if (runs_are_empty(&builder->runs))
        return;
    spill(builder);
    renew_dictionary(builder);
    /* The codes are still there if the step was stopped before they could be spilled. */
    codes_clear(&builder->codes);
}

void dictionary_builder_finish(DictionaryBuilder *builder)
{
    if (runs_are_empty(&builder->runs))
        return;
    if (!runs_merge_dictionaries(&builder->runs, &builder->dictionary))
        dictionary_entry(&builder->dictionary, NULL_CODE)->count = (guint32)builder->row_count;
    builder->codes.limit = builder->dictionary.size;
}

void dictionary_builder_finish_codes(DictionaryBuilder *builder)
{
    Codes *codes = &builder->codes;
    if (runs_are_empty(&builder->runs)) {
        codes_expand(codes);
        return;
    }
    int width = codes_width_for(codes->limit);
    buffer_reserve_in_file(&codes->bytes, builder->row_count * (gsize)width);
    runs_merge_codes(&builder->runs, codes, codes->limit);
    runs_clear(&builder->runs);
    /* If the step was stopped, the rows that were not merged are null. */
    codes->count = builder->row_count;
    codes->width = width;
}

void dictionary_builder_complete(DictionaryBuilder *builder)
{
    dictionary_builder_seal(builder);
    dictionary_builder_finish(builder);
    dictionary_builder_finish_codes(builder);
}
