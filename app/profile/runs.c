/* The entries of all runs are numbered consecutively from 1, leaving out those for null. The merged
 * dictionary is these entries in their order, without those whose text occurred in an earlier run.
 * So codes still follow first appearance, and long texts stay where they lie in the file.
 *
 * The entries with equal texts are found in bounded memory and linear time:
 *
 * 1. A prefilter rules out most of the entries whose text occurs once.
 * 2. The remaining candidates are partitioned by hash, into parts small enough for the cache.
 * 3. Each partition is counted in a dictionary, which compares the texts in full. */
#include "runs.h"

#include "prefilter.h"
#include "radix_sort.h"

enum {
    PARTITION_SIZE = 2 << 20, /* the target size, if the budget allows enough partitions */
    BLOCK_SIZE = 32 << 10,    /* a partition is written to its file in blocks of this size */
    USUAL_SHORT_LENGTH = 12,
    ENTRIES_PER_WRITE = 16 << 10,
};

/* In the file, a run is this header, the entries, the codes and the long texts. Each part is padded
 * to whole words. */
typedef struct {
    gsize code_count; /* of its dictionary, including that of null */
    gsize arena_used;
    gsize is_unordered;
    gsize row_count;
    gsize code_width;
    gsize repeat_count;
} RunHeader;

/* A view of one run in the mapped file. It owns nothing. */
typedef struct {
    Dictionary dictionary;
    Codes codes;
    gsize base; /* an entry's number is this plus its code */
    gsize next; /* the offset of the next run */
} Run;

/* An entry whose text occurs in more than one entry. Runs.duplicates lists these by number. */
typedef struct {
    gint64 number;
    guint32 first; /* the number of the first entry with this text */
    guint32 count; /* for that first entry, the rows of them all */
} DuplicateEntry;

/* Writing and reading runs */

void runs_init(Runs *runs, Budget *budget)
{
    *runs = (Runs){.file.budget = budget, .duplicates.budget = budget};
}

static Budget *budget_of(const Runs *runs)
{
    return runs->duplicates.budget;
}

void runs_clear(Runs *runs)
{
    buffer_clear(&runs->duplicates);
    temp_file_clear(&runs->file);
    runs_init(runs, budget_of(runs));
}

static gsize padded(gsize size)
{
    return (size + 7) / 8 * 8;
}

bool runs_add(Runs *runs, const Dictionary *dictionary, const Codes *codes)
{
    RunHeader header = {dictionary->size, dictionary->arena_used, dictionary->is_unordered,
                        codes->count,     (gsize)codes->width,    codes->repeat_count};
    TempFile *file = &runs->file;
    if (!temp_file_append(file, &header, sizeof header) ||
        !buffer_save(&dictionary->entries, sizeof(DictionaryEntry) * dictionary->size, file) ||
        !buffer_save(&codes->bytes, padded(codes_size(codes)), file) ||
        !buffer_save(&dictionary->arena, padded(dictionary->arena_used), file))
        return false;
    runs->entry_count += dictionary->size - 1;
    runs->text_size += dictionary->arena_used;
    runs->end = file->size;
    return true;
}

/* Returns an empty buffer if there are no runs, or if the step has been stopped. */
static Buffer map_runs(Runs *runs)
{
    Buffer mapped = {.budget = budget_of(runs)};
    if (runs->end && temp_file_extend(&runs->file, CELL_PADDING))
        buffer_map(&mapped, &runs->file);
    runs->file.size = runs->end; /* The next run overwrites the padding. */
    return mapped;
}

/* Advances `run`, which starts from {0}. Returns false at the end, and when the step is stopped. */
static bool next_run(const Runs *runs, const Buffer *mapped, Run *run)
{
    Budget *budget = mapped->budget;
    if (run->next == runs->end || !mapped->data || cancel_is_requested(budget->cancel))
        return false;
    budget_trim(budget);
    char *start = mapped->data;
    const RunHeader *header = (const RunHeader *)(start + run->next);
    char *entries = start + run->next + sizeof *header;
    char *codes = entries + sizeof(DictionaryEntry) * header->code_count;
    run->codes = (Codes){{.budget = budget, .data = codes},
                         header->row_count,
                         header->code_count,
                         (int)header->code_width,
                         header->repeat_count};
    char *arena = codes + padded(codes_size(&run->codes));
    run->base += MAX(run->dictionary.size, 1) - 1;
    run->next = (gsize)(arena - start) + padded(header->arena_used);
    run->dictionary = (Dictionary){.size = header->code_count,
                                   .entries = {.budget = budget, .data = entries},
                                   .arena = {.budget = budget, .data = arena},
                                   .is_unordered = header->is_unordered};
    return true;
}

void runs_visit(Runs *runs, RunVisitor visit, void *context)
{
    g_auto(Buffer) mapped = map_runs(runs);
    gsize first_row = 0;
    for (Run run = {0}; next_run(runs, &mapped, &run); first_row += run.codes.count)
        visit(context, &run.dictionary, &run.codes, first_row);
}

/* Finding the entries with equal texts */

/* An entry that the prefilter let through. Its text follows it. */
typedef struct __attribute__((packed, may_alias)) {
    guint32 number;
    guint32 count;
    guint32 length;
} CandidateEntry;

typedef struct {
    gsize offset;
    gsize size;
} FileBlock;

/* The candidates whose hashes lie in one range, in the order of their numbers. */
typedef struct {
    GArray *blocks; /* of FileBlock: those that were written to the file */
    Buffer pending; /* those that came later */
    gsize pending_size;
} HashPartition;

typedef struct {
    Runs *runs;
    const Buffer *mapped;
    Prefilter prefilter;
    gsize collisions; /* in the prefilter */
    TempFile file;    /* for the blocks of all partitions */
    HashPartition *partitions;
    gsize partition_count;

    /* These are for the partition that is being counted. */
    Dictionary texts;
    Buffer firsts; /* of DuplicateEntry: by code in `texts`, the first entry with that text */
    gsize first_count;
} DuplicateSearch;

/* Whether the texts ascend through all runs, as ids and timestamps do. Then none occurs twice. */
static bool all_ascend(const Runs *runs, const Buffer *mapped)
{
    RawText scratch;
    Text last = {0};
    for (Run run = {0}; next_run(runs, mapped, &run);) {
        if (run.dictionary.size == 1)
            continue;
        if (run.dictionary.is_unordered ||
            (last.bytes && dictionary_order(last, DICTIONARY_TEXT(&run.dictionary, 1)) >= 0))
            return false;
        last = dictionary_text(&run.dictionary, run.dictionary.size - 1, &scratch);
    }
    return true;
}

typedef void (*EntryVisitor)(DuplicateSearch *search, const Run *run, gsize code, guint64 hash);

static inline void visit_entries(DuplicateSearch *search, EntryVisitor visit)
{
    const Prefilter *prefilter = &search->prefilter;
    for (Run run = {0}; next_run(search->runs, search->mapped, &run);)
        for (gsize first = 1, count = 0; first < run.dictionary.size; first += count) {
            guint64 hashes[DICTIONARY_CHUNK];
            count = dictionary_hash_entries(&run.dictionary, first, hashes);
            for (gsize i = 0; i < count; i++)
                __builtin_prefetch(prefilter_word(prefilter, prefilter_slot(prefilter, hashes[i])));
            for (gsize i = 0; i < count; i++)
                visit(search, &run, first + i, hashes[i]);
        }
}

static inline void add_to_prefilter(DuplicateSearch *search, const Run *run G_GNUC_UNUSED,
                                    gsize code G_GNUC_UNUSED, guint64 hash)
{
    search->collisions +=
        prefilter_add(&search->prefilter, prefilter_slot(&search->prefilter, hash));
}

static gsize choose_partition_count(const DuplicateSearch *search)
{
    const Runs *runs = search->runs;
    gsize candidates = MIN(2 * search->collisions, runs->entry_count);
    gsize size = sizeof(CandidateEntry) + USUAL_SHORT_LENGTH + runs->text_size / runs->entry_count;
    gsize affordable = MIN(budget_working_memory(budget_of(runs)) / 8 / BLOCK_SIZE, G_MAXUINT16);
    return MIN(candidates * size / PARTITION_SIZE, affordable) + 1;
}

static void write_pending(DuplicateSearch *search, HashPartition *partition)
{
    FileBlock block = {search->file.size, partition->pending_size};
    if (buffer_save(&partition->pending, block.size, &search->file))
        g_array_append_val(partition->blocks, block);
    if (block.size > BLOCK_SIZE)
        buffer_clear(&partition->pending);
    partition->pending_size = 0;
}

/* The low bits of the hash choose the partition, since the prefilter and `texts` use the high. */
static inline void add_to_partition(DuplicateSearch *search, const Run *run, gsize code,
                                    guint64 hash)
{
    if (!prefilter_may_repeat(&search->prefilter, prefilter_slot(&search->prefilter, hash)))
        return;
    HashPartition *partition =
        &search->partitions[(hash & G_MAXUINT16) * search->partition_count >> 16];
    RawText scratch;
    Text text = dictionary_text(&run->dictionary, code, &scratch);
    gsize size = sizeof(CandidateEntry) + text.length;
    if (partition->pending_size && partition->pending_size + size > BLOCK_SIZE)
        write_pending(search, partition);
    char *end = (char *)buffer_reserve(&partition->pending, MAX(size, BLOCK_SIZE)) +
                partition->pending_size;
    *(CandidateEntry *)end =
        (CandidateEntry){(guint32)(run->base + code), dictionary_count(&run->dictionary, code),
                         (guint32)text.length};
    copy_padded(end + sizeof(CandidateEntry), text);
    partition->pending_size += size;
    if (size > BLOCK_SIZE)
        write_pending(search, partition);
}

static void add_duplicate(Runs *runs, DuplicateEntry entry)
{
    DuplicateEntry *duplicates =
        buffer_reserve(&runs->duplicates, sizeof entry * (runs->duplicate_count + 1));
    duplicates[runs->duplicate_count++] = entry;
}

static void count_candidates(DuplicateSearch *search, const char *at, gsize size)
{
    for (const char *end = at + size; at < end;) {
        Cell cells[DICTIONARY_CHUNK];
        gsize count = 0;
        for (; count < DICTIONARY_CHUNK && at < end; count++) {
            guint32 length = ((const CandidateEntry *)at)->length;
            cells[count] = (Cell){at + sizeof(CandidateEntry), length, true};
            at += sizeof(CandidateEntry) + length;
        }
        guint32 codes[DICTIONARY_CHUNK];
        dictionary_add(&search->texts, cells, count, codes);
        DuplicateEntry *firsts =
            buffer_reserve(&search->firsts, sizeof *firsts * search->texts.size);
        for (gsize i = 0; i < count; i++) {
            CandidateEntry candidate = ((const CandidateEntry *)cells[i].text)[-1];
            DuplicateEntry *first = &firsts[codes[i]];
            if (codes[i] > search->first_count) {
                *first = (DuplicateEntry){candidate.number, candidate.number, 0};
                search->first_count++;
            } else {
                add_duplicate(search->runs, (DuplicateEntry){candidate.number, first->first, 0});
            }
            first->count += candidate.count;
        }
    }
}

/* Adds the partition's duplicates to the list, and frees the partition. */
static void count_partition(DuplicateSearch *search, HashPartition *partition)
{
    Budget *budget = budget_of(search->runs);
    for (guint i = 0; i < partition->blocks->len && !cancel_is_requested(budget->cancel); i++) {
        FileBlock block = g_array_index(partition->blocks, FileBlock, i);
        budget_trim_for(budget, block.size > BLOCK_SIZE ? block.size : 0);
        g_autofree char *candidates = g_malloc(block.size + CELL_PADDING);
        if (temp_file_read(&search->file, block.offset, candidates, block.size))
            count_candidates(search, candidates, block.size);
    }
    if (partition->pending_size)
        count_candidates(search, partition->pending.data, partition->pending_size);
    FOR_EACH_INDEX (code, 1, search->texts.size, budget)
        if (dictionary_count(&search->texts, code) > 1)
            add_duplicate(search->runs, ((const DuplicateEntry *)search->firsts.data)[code]);
    dictionary_restart(&search->texts);
    search->first_count = 0;
    g_array_unref(partition->blocks);
    buffer_clear(&partition->pending);
}

static void find_duplicates(Runs *runs, const Buffer *mapped)
{
    if (!runs->entry_count || all_ascend(runs, mapped))
        return;
    Budget *budget = budget_of(runs);
    DuplicateSearch search = {runs, mapped, .file.budget = budget, .firsts.budget = budget};
    search.prefilter =
        prefilter_new(MIN(prefilter_size_for(runs->entry_count), budget_spare(budget) / 2), budget);
    visit_entries(&search, add_to_prefilter);

    search.partition_count = choose_partition_count(&search);
    search.partitions = g_new(HashPartition, search.partition_count);
    for (gsize i = 0; i < search.partition_count; i++)
        search.partitions[i] =
            (HashPartition){g_array_new(false, false, sizeof(FileBlock)), .pending.budget = budget};
    visit_entries(&search, add_to_partition);
    prefilter_clear(&search.prefilter);

    dictionary_init(&search.texts, budget);
    for (gsize i = 0; i < search.partition_count; i++)
        count_partition(&search, &search.partitions[i]);
    g_free(search.partitions);
    dictionary_clear(&search.texts);
    buffer_clear(&search.firsts);
    temp_file_clear(&search.file);
    radix_sort((DuplicateEntry *)runs->duplicates.data, runs->duplicate_count, budget);
}

/* Walks the list of duplicates alongside the entries. */
typedef struct {
    const DuplicateEntry *next;
    gsize remaining;
} DuplicateCursor;

/* Returns NULL if the entry's text occurs only once. Call it for each number in turn. */
static inline const DuplicateEntry *take_duplicate(DuplicateCursor *cursor, gsize number)
{
    if (!cursor->remaining || (gsize)cursor->next->number != number)
        return NULL;
    cursor->remaining--;
    return cursor->next++;
}

/* Merging the dictionaries */

/* Collects entries for a file. Writing them is faster than filling a mapping. */
typedef struct {
    TempFile file;
    gsize count;
    DictionaryEntry pending[ENTRIES_PER_WRITE];
} EntryWriter;

static inline void write_entry(EntryWriter *writer, DictionaryEntry entry)
{
    writer->pending[writer->count++ % ENTRIES_PER_WRITE] = entry;
    if (writer->count % ENTRIES_PER_WRITE == 0)
        temp_file_append(&writer->file, writer->pending, sizeof writer->pending);
}

/* Writes the first entry for each text. Returns the number of null rows. */
static guint32 write_merged_entries(EntryWriter *writer, const Runs *runs, const Buffer *mapped)
{
    DuplicateCursor duplicates = {runs->duplicates.data, runs->duplicate_count};
    guint32 nulls = 0;
    write_entry(writer, (DictionaryEntry){0});
    for (Run run = {0}; next_run(runs, mapped, &run);) {
        gsize arena_start = (gsize)((char *)run.dictionary.arena.data - (char *)mapped->data);
        nulls += dictionary_count(&run.dictionary, NULL_CODE);
        FOR_EACH_INDEX (code, 1, run.dictionary.size, mapped->budget) {
            DictionaryEntry entry = *dictionary_entry(&run.dictionary, code);
            const DuplicateEntry *duplicate = take_duplicate(&duplicates, run.base + code);
            if (duplicate && duplicate->first != duplicate->number)
                continue;
            entry.count = duplicate ? duplicate->count : entry.count;
            /* The merged arena is the whole file, so a long text's offset is rebased to that. */
            entry.head += entry.tail & DICTIONARY_IS_LONG ? arena_start : 0;
            write_entry(writer, entry);
        }
    }
    return nulls;
}

bool runs_merge_dictionaries(Runs *runs, Dictionary *merged)
{
    Budget *budget = budget_of(runs);
    merged->arena = map_runs(runs);
    merged->arena_used = runs->text_size;
    find_duplicates(runs, &merged->arena);

    g_autofree EntryWriter *writer = g_new(EntryWriter, 1);
    writer->file = (TempFile){.budget = budget};
    writer->count = 0;
    guint32 nulls = write_merged_entries(writer, runs, &merged->arena);
    Buffer entries = {.budget = budget};
    bool ok = !cancel_is_requested(budget->cancel) &&
              temp_file_append(&writer->file, writer->pending,
                               writer->count % ENTRIES_PER_WRITE * sizeof(DictionaryEntry)) &&
              temp_file_extend(&writer->file, CELL_PADDING) && buffer_map(&entries, &writer->file);
    temp_file_clear(&writer->file);
    if (!ok)
        return false;
    buffer_clear(&merged->entries);
    merged->entries = entries;
    merged->size = writer->count;
    dictionary_entry(merged, NULL_CODE)->count = nulls;
    buffer_spill(&runs->duplicates);
    return true;
}

/* Merging the codes */

/* Tells which of 32 consecutive entries the merged dictionary kept. The merged code of a kept entry
 * is its rank among all that were kept. */
typedef struct {
    guint32 bits;
    guint32 count_before;
} KeptEntries;

typedef struct {
    DuplicateCursor duplicates;
    KeptEntries *kept;
    guint32 kept_count;
} Recoder;

/* Call it for each number in turn. */
static inline guint32 merged_code(Recoder *recoder, gsize number)
{
    const DuplicateEntry *duplicate = take_duplicate(&recoder->duplicates, number);
    if (duplicate && duplicate->first != number) {
        KeptEntries kept = recoder->kept[duplicate->first / 32];
        return kept.count_before +
               (guint32)__builtin_popcount(kept.bits << (31 - duplicate->first % 32));
    }
    KeptEntries *kept = &recoder->kept[number / 32];
    if (!kept->bits)
        kept->count_before = recoder->kept_count;
    kept->bits |= 1U << number % 32;
    return ++recoder->kept_count;
}

void runs_merge_codes(Runs *runs, Codes *merged, gsize dictionary_size)
{
    Budget *budget = budget_of(runs);
    g_auto(Buffer) mapped = map_runs(runs);
    g_auto(Buffer) kept = {.budget = budget};
    g_auto(Buffer) code_map = {.budget = budget};
    Recoder recoder = {{runs->duplicates.data, runs->duplicate_count},
                       buffer_reserve(&kept, sizeof(KeptEntries) * (runs->entry_count / 32 + 1)),
                       0};
    for (Run run = {0}; next_run(runs, &mapped, &run);) {
        guint32 *map = buffer_reserve(&code_map, sizeof *map * run.dictionary.size);
        FOR_EACH_INDEX (code, 1, run.dictionary.size, budget)
            map[code] = merged_code(&recoder, run.base + code);
        codes_append_mapped(merged, &run.codes, map, dictionary_size);
    }
}
