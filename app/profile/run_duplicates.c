/* A sieve clears most of the entries that have no twin. The suspects that are left are dealt by
 * hash onto piles, each small enough to be counted in the cache, and there compared in full. */
#include "run_duplicates.h"

#include "base/error.h"
#include "prefilter.h"

enum {
    PILE_SIZE = 2 << 20, /* is aimed at, as long as there is room for so many piles */
    SHEAF_SIZE = 32 << 10,
    USUAL_SHORT_LENGTH = 12,
};

/* Its text follows it. */
typedef struct __attribute__((packed, may_alias)) {
    guint32 number;
    guint32 count;
    guint32 length;
} Suspect;

/* A part of a pile that lies in the spool. */
typedef struct {
    gsize offset;
    gsize size;
} Sheaf;

typedef struct {
    GArray *sheaves;
    Buffer rest; /* the suspects that came after them */
    gsize rest_size;
} Pile;

typedef struct {
    const Runs *runs;
    const Buffer *file;
    Sieve sieve;
    gsize repeats; /* entries that fell on a place already taken */
    TempFile temp_file;
    Pile *piles;
    gsize pile_count;

    Dictionary dictionary; /* of the pile being counted, like the next */
    Buffer firsts;         /* of Point, by code: the first entry with that spelling */
    gsize first_count;
    Twins twins;
} Hunt;

/* As with ids and timestamps, where no spelling can come twice. */
static bool all_ascend(const Runs *runs, const Buffer *file)
{
    RawText room;
    Text last = {0};
    for (Run run = {0}; runs_step(runs, file, &run);) {
        if (run.dictionary.size == 1)
            continue;
        if (run.dictionary.is_unordered ||
            (last.bytes && dictionary_order(last, DICTIONARY_TEXT(&run.dictionary, 1)) >= 0))
            return false;
        last = dictionary_text(&run.dictionary, run.dictionary.size - 1, &room);
    }
    return true;
}

typedef void (*Visit)(Hunt *hunt, const Run *run, gsize code, guint64 hash);

static inline void visit_entries(Hunt *hunt, Visit visit)
{
    for (Run run = {0}; runs_step(hunt->runs, hunt->file, &run);)
        for (gsize first = 1, count = 0; first < run.dictionary.size; first += count) {
            guint64 hashes[DICTIONARY_CHUNK];
            count = dictionary_hash_entries(&run.dictionary, first, hashes);
            for (gsize i = 0; i < count; i++)
                __builtin_prefetch(sieve_word(&hunt->sieve, sieve_place(&hunt->sieve, hashes[i])));
            for (gsize i = 0; i < count; i++)
                visit(hunt, &run, first + i, hashes[i]);
        }
}

static inline void sift(Hunt *hunt, const Run *run G_GNUC_UNUSED, gsize code G_GNUC_UNUSED,
                        guint64 hash)
{
    hunt->repeats += sieve_take(&hunt->sieve, sieve_place(&hunt->sieve, hash));
}

static void bind_sheaf(Hunt *hunt, Pile *pile)
{
    Sheaf sheaf = {hunt->temp_file.size, pile->rest_size};
    if (temp_file_append(&hunt->temp_file, pile->rest.data, sheaf.size))
        g_array_append_val(pile->sheaves, sheaf);
    if (sheaf.size > SHEAF_SIZE)
        buffer_clear(&pile->rest);
    pile->rest_size = 0;
}

/* By the hash's low bits, since the sieve and a pile's tally go by the high ones. */
static inline void deal(Hunt *hunt, const Run *run, gsize code, guint64 hash)
{
    if (!sieve_is_shared(&hunt->sieve, sieve_place(&hunt->sieve, hash)))
        return;
    Pile *pile = &hunt->piles[(hash & G_MAXUINT16) * hunt->pile_count >> 16];
    RawText room;
    Text text = dictionary_text(&run->dictionary, code, &room);
    gsize size = sizeof(Suspect) + text.length;
    if (pile->rest_size && pile->rest_size + size > SHEAF_SIZE)
        bind_sheaf(hunt, pile);
    char *end = (char *)buffer_reserve(&pile->rest, MAX(size, SHEAF_SIZE)) + pile->rest_size;
    *(Suspect *)end = (Suspect){(guint32)(run->base + code),
                                dictionary_count(&run->dictionary, code), (guint32)text.length};
    copy_padded(end + sizeof(Suspect), text);
    pile->rest_size += size;
    if (size > SHEAF_SIZE)
        bind_sheaf(hunt, pile);
}

static void add_twin(Twins *twins, SortEntry twin)
{
    SortEntry *points = buffer_reserve(&twins->points, sizeof twin * (twins->count + 1));
    points[twins->count++] = twin;
}

static void count_suspects(Hunt *hunt, const char *at, gsize size)
{
    for (const char *end = at + size; at < end;) {
        Cell cells[DICTIONARY_CHUNK];
        gsize count = 0;
        for (; count < DICTIONARY_CHUNK && at < end; at += sizeof(Suspect) + cells[count++].length)
            cells[count] = (Cell){at + sizeof(Suspect), ((const Suspect *)at)->length, true};
        guint32 codes[DICTIONARY_CHUNK];
        dictionary_add(&hunt->dictionary, cells, count, codes);
        SortEntry *firsts = buffer_reserve(&hunt->firsts, sizeof *firsts * hunt->dictionary.size);
        for (gsize i = 0; i < count; i++) {
            Suspect suspect = ((const Suspect *)cells[i].text)[-1];
            SortEntry *first = &firsts[codes[i]];
            if (codes[i] > hunt->first_count) {
                *first = (SortEntry){suspect.number, suspect.number, 0};
                hunt->first_count++;
            } else {
                add_twin(&hunt->twins, (SortEntry){suspect.number, first->code, 0});
            }
            first->count += suspect.count;
        }
    }
}

static void count_pile(Hunt *hunt, Pile *pile)
{
    for (guint i = 0; i < pile->sheaves->len && !cancel_is_requested(hunt->file->budget->cancel);
         i++) {
        Sheaf sheaf = g_array_index(pile->sheaves, Sheaf, i);
        g_autofree char *suspects = g_malloc(sheaf.size + CELL_PADDING);
        if (temp_file_read(&hunt->temp_file, sheaf.offset, suspects, sheaf.size))
            count_suspects(hunt, suspects, sheaf.size);
    }
    if (pile->rest_size)
        count_suspects(hunt, pile->rest.data, pile->rest_size);
    for (gsize code = 1; code < hunt->dictionary.size; code++)
        if (dictionary_count(&hunt->dictionary, code) > 1)
            add_twin(&hunt->twins, ((const SortEntry *)hunt->firsts.data)[code]);
    dictionary_restart(&hunt->dictionary);
    hunt->first_count = 0;
    g_array_unref(pile->sheaves);
    buffer_clear(&pile->rest);
}

static gsize plan_piles(const Hunt *hunt)
{
    const Runs *runs = hunt->runs;
    gsize suspects = MIN(2 * hunt->repeats, runs->entry_count);
    gsize size = sizeof(Suspect) + USUAL_SHORT_LENGTH + runs->text_size / runs->entry_count;
    gsize most = MIN(budget_working_memory(hunt->file->budget) / 8 / SHEAF_SIZE, G_MAXUINT16);
    return MIN(suspects * size / PILE_SIZE, most) + 1;
}

Twins twins_find(const Runs *runs, const Buffer *file)
{
    Budget *budget = file->budget;
    Hunt hunt = {runs, file, .temp_file.budget = budget, .firsts.budget = budget,
                 .twins.points.budget = budget};
    if (!runs->entry_count || all_ascend(runs, file))
        return hunt.twins;
    hunt.sieve =
        sieve_new(MIN(sieve_size_for(runs->entry_count), budget_spare(budget) / 2), budget);
    visit_entries(&hunt, sift);

    hunt.pile_count = plan_piles(&hunt);
    g_autofree Pile *piles = hunt.piles = g_new(Pile, hunt.pile_count);
    for (gsize i = 0; i < hunt.pile_count; i++)
        piles[i] = (Pile){g_array_new(false, false, sizeof(Sheaf)), {.budget = budget}, 0};
    visit_entries(&hunt, deal);
    sieve_clear(&hunt.sieve);

    dictionary_init(&hunt.dictionary, budget);
    for (gsize i = 0; i < hunt.pile_count; i++)
        count_pile(&hunt, &piles[i]);
    dictionary_clear(&hunt.dictionary);
    buffer_clear(&hunt.firsts);
    temp_file_clear(&hunt.temp_file);
    radix_sort((SortEntry *)hunt.twins.points.data, hunt.twins.count, budget);
    return hunt.twins;
}
