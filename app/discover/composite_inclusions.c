/* A candidate for a composite key takes, for each of its parts, a column of one table that lies in
 * that part. The key's combinations go into a tally, in which a candidate's rows are looked up
 * until too many are missing. */
#include "pairing.h"

#include "table/selection.h"

#define MAX_WORK 3e8 /* in rows looked up */

enum {
    WORK_OF_A_CANDIDATE = 500
};

/* One composite key's search. */
typedef struct {
    Pairing *pairing;
    const CachedTable *parent;
    const ColumnList *key;
    const Member **parts;
    bool takes_named_only;
    double *work; /* if not NULL, candidates are only added up here */

    Dictionary combinations;
    bool is_counted;
    const CachedTable *child;
    ColumnList *chosen;
    GError *error;
} Search;

/* A loaded table's columns, as their values' codes in the index. */
typedef struct {
    guint count;
    const Codes **codes;
    CanonicalCodes *translations;
    guint32 *tuples; /* room for a chunk of them */
} Tuples;

static Tuples tuples_new(const Search *search, const CachedTable *table, const ColumnList *columns)
{
    guint count = columns->count;
    Tuples tuples = {count, g_new(const Codes *, count), g_new0(CanonicalCodes, count),
                     g_malloc0(sizeof(guint32) * count * DICTIONARY_CHUNK + CELL_PADDING)};
    for (guint i = 0; i < count; i++) {
        const EncodedColumn *column = table->loaded->encoded_columns[columns->columns[i]];
        tuples.codes[i] = &column->codes;
        value_index_translate(search->pairing->index, column, &tuples.translations[i]);
    }
    return tuples;
}

static void tuples_clear(Tuples *tuples)
{
    for (guint i = 0; i < tuples->count; i++)
        buffer_clear(&tuples->translations[i].map);
    g_free(tuples->codes);
    g_free(tuples->translations);
    g_free(tuples->tuples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tuples, tuples_clear)

/* Makes cells of the next rows in the set, from `*row` on. Returns how many. */
static gsize tuples_take(Tuples *tuples, const RowSet *set, gsize *row, Cell *cells, guint32 *rows)
{
    gsize count = 0;
    for (; count < DICTIONARY_CHUNK && (*row = row_set_next(set, *row)) < set->row_count;
         count++, ++*row) {
        guint32 *tuple = tuples->tuples + count * tuples->count;
        for (guint i = 0; i < tuples->count; i++)
            tuple[i] = canonical_code(&tuples->translations[i], codes_get(tuples->codes[i], *row));
        cells[count] = (Cell){(const char *)tuple, sizeof *tuple * tuples->count, true};
        rows[count] = (guint32)*row;
    }
    return count;
}

static bool count_key(Search *search)
{
    if (!table_cache_load(search->pairing->cache, search->parent, search->key, &search->error))
        return false;
    g_auto(Tuples) tuples = tuples_new(search, search->parent, search->key);
    g_autofree RowSet *filled = select_filled(search->parent->loaded, search->key);
    search->combinations.expected_cells = filled->row_count;
    Cell cells[DICTIONARY_CHUNK];
    guint32 rows[DICTIONARY_CHUNK];
    guint32 codes[DICTIONARY_CHUNK];
    for (gsize row = 0, count = 0; (count = tuples_take(&tuples, filled, &row, cells, rows));)
        dictionary_add(&search->combinations, cells, count, codes);
    dictionary_prepare_finding(&search->combinations);
    return search->is_counted = true;
}

static void try_candidate(Search *search, bool is_named)
{
    Pairing *pairing = search->pairing;
    if ((!search->is_counted && !count_key(search)) ||
        !session_check(search->pairing->cache->session, &search->error) ||
        !table_cache_load(pairing->cache, search->child, search->chosen, &search->error))
        return;
    g_auto(Tuples) tuples = tuples_new(search, search->child, search->chosen);
    g_autofree RowSet *filled = select_filled(search->child->loaded, search->chosen);
    g_autofree RowSet *orphans = row_set_new(filled->row_count);
    g_autofree RowSet *referred = row_set_new(search->combinations.size);
    gsize checked = row_set_count(filled);
    gsize found = checked;
    Cell cells[DICTIONARY_CHUNK];
    guint32 rows[DICTIONARY_CHUNK];
    guint32 codes[DICTIONARY_CHUNK];
    for (gsize row = 0, count = 0; (count = tuples_take(&tuples, filled, &row, cells, rows));) {
        dictionary_find(&search->combinations, cells, count, codes);
        for (gsize i = 0; i < count; i++) {
            row_set_put(orphans, rows[i], !codes[i]);
            row_set_put(referred, codes[i], codes[i]);
            found -= !codes[i];
        }
        if (!is_named && (double)found / (double)checked < pairing->strength)
            return;
    }
    if (!found)
        return;
    double coverage = (double)row_set_count(referred) / (double)(search->combinations.size - 1);
    Found result = found_new(search->child, search->chosen, search->parent, search->key, checked,
                             found < checked ? orphans : NULL, coverage);
    g_array_append_val(pairing->found, result);
}

static void choose_from(Search *search, guint place, bool is_named);

static void choose(Search *search, guint place, guint column, bool is_named)
{
    for (guint i = 0; i < place; i++)
        if (search->chosen->columns[i] == column)
            return;
    search->chosen->columns[place] = column;
    if (is_named || !search->takes_named_only)
        choose_from(search, place + 1, is_named);
}

/* The first of a member's children that is not of an earlier table. */
static guint first_child_from(const GArray *children, const CachedTable *table)
{
    guint low = 0;
    for (guint high = children->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(children, Child, middle).table < table)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void choose_from(Search *search, guint place, bool is_named)
{
    if (search->error || (search->work && ++*search->work > MAX_WORK))
        return;
    if (place == search->key->count) {
        if (search->child == search->parent && column_lists_equal(search->chosen, search->key))
            return;
        double share = is_named ? 1 : 2 * (1 - search->pairing->strength);
        if (search->work)
            *search->work += WORK_OF_A_CANDIDATE + share * (double)search->child->facts->row_count;
        else
            try_candidate(search, is_named);
        return;
    }
    const GArray *children = search->parts[place]->children;
    for (guint i = first_child_from(children, search->child); i < children->len; i++) {
        Child next = g_array_index(children, Child, i);
        if (next.table != search->child)
            break;
        choose(search, place, next.column, is_named && next.is_named);
    }
    if (search->child == search->parent)
        choose(search, place, search->key->columns[place], is_named);
}

/* The first table from this one on with a column for the key's first part; or NULL. */
static const CachedTable *next_child(const Search *search, const CachedTable *from)
{
    const GArray *children = search->parts[0]->children;
    guint first = first_child_from(children, from);
    const CachedTable *next =
        first < children->len ? g_array_index(children, Child, first).table : NULL;
    return search->parent >= from && (!next || search->parent < next) ? search->parent : next;
}

static bool search_key(Search search, const Member *const *members, GError **error)
{
    g_autofree const Member **parts = search.parts = g_new(const Member *, search.key->count);
    for (guint i = 0; i < search.key->count; i++)
        if (!(parts[i] = members[search.key->columns[i]]))
            return true;
    g_autofree ColumnList *chosen = column_list_new(search.key->columns, search.key->count);
    search.chosen = chosen;
    TableCache *cache = search.pairing->cache;
    dictionary_init(&search.combinations, cache->session->budget);
    for (search.child = next_child(&search, cache->tables); search.child;
         search.child = next_child(&search, search.child + 1))
        choose_from(&search, 0, true);
    dictionary_clear(&search.combinations);
    if (search.error)
        g_propagate_error(error, search.error);
    return !search.error;
}

static bool search_keys(Search search, GError **error)
{
    const GArray *members = search.pairing->members;
    const Progress *progress = &search.pairing->cache->session->progress;
    for (guint next = 0; next < members->len;) {
        progress->report(progress->context,
                         (Advance){"matching composite keys", (double)next / members->len, 0});
        search.parent = g_array_index(members, Member, next).table;
        const TableFacts *facts = search.parent->facts;
        g_autofree const Member **by_column = g_new0(const Member *, facts->column_count);
        for (; next < members->len && g_array_index(members, Member, next).table == search.parent;
             next++)
            by_column[g_array_index(members, Member, next).column] =
                &g_array_index(members, Member, next);
        for (guint k = 0; k < facts->keys->len; k++) {
            search.key = facts->keys->pdata[k];
            bool is_wanted = search.key->count > 1 &&
                             (!search.takes_named_only || search.key == facts->primary_key);
            if (is_wanted && !search_key(search, by_column, error))
                return false;
        }
    }
    return true;
}

bool pairing_find_composites(Pairing *pairing, bool *is_complete, GError **error)
{
    double work = 0;
    search_keys((Search){pairing, .work = &work}, NULL);
    *is_complete &= work <= MAX_WORK;
    return search_keys((Search){pairing, .takes_named_only = work > MAX_WORK}, error);
}
