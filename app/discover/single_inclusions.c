/* Profiles rule out most pairs. The keys that are left go into one index of values, and each column
 * that is left is looked up in it once: two scans of each table, however many there are. */
#include "pairing.h"

#include "base/parallel.h"
#include "table/value_test.h"

enum {
    MIN_TRIES = 1000
};

static Prospect prospect_of(const Pairing *pairing, const CachedTable *child, guint column,
                            const Member *member)
{
    const TableFacts *parent = member->table->facts;
    if (comparison_between(child->facts->comparison, parent->comparison) != pairing->comparison ||
        (child == member->table && column == member->column))
        return PAIR_IS_HOPELESS;
    return reference_prospect(child->facts, column, parent, member->column, pairing->strength);
}

/* Ruling a column out only saves reading it, so that is worth no more tries than it has rows. */
static guint64 tries_for(const CachedTable *table)
{
    return MAX(table->facts->row_count, MIN_TRIES);
}

static bool may_have_child(const Pairing *pairing, const Member *member)
{
    guint64 tries = tries_for(member->table);
    for (const CachedTable *table = pairing->cache->tables;
         table < pairing->cache->tables + pairing->cache->count; table++)
        for (guint column = 0; column < table->facts->column_count; column++)
            if (!tries-- || prospect_of(pairing, table, column, member))
                return true;
    return false;
}

static bool may_have_parent(const Pairing *pairing, const CachedTable *table, guint column)
{
    guint64 tries = tries_for(table);
    for (guint i = 0; i < pairing->members->len; i++)
        if (!tries-- ||
            prospect_of(pairing, table, column, &g_array_index(pairing->members, Member, i)))
            return true;
    return false;
}

/* A part of a composite key is needed even with no child: a reference may share that column. */
static bool index_keys(Pairing *pairing, const CachedTable *table, GError **error)
{
    const TableFacts *facts = table->facts;
    g_autofree bool *is_key = g_new0(bool, facts->column_count);
    g_autofree bool *is_part = g_new0(bool, facts->column_count);
    for (guint k = 0; k < facts->keys->len; k++) {
        const ColumnList *key = facts->keys->pdata[k];
        for (guint i = 0; i < key->count; i++)
            (key->count == 1 ? is_key : is_part)[key->columns[i]] = true;
    }
    g_autofree ColumnList *columns = column_list_with_capacity(facts->column_count);
    for (guint column = 0; column < facts->column_count; column++) {
        Member member = {table, column, is_key[column], NULL};
        if (is_key[column] ? may_have_child(pairing, &member) : is_part[column]) {
            member.children = g_array_new(false, false, sizeof(Child));
            g_array_append_val(pairing->members, member);
            columns->columns[columns->count++] = column;
        }
    }
    if (!table_cache_load(pairing->cache, table, columns, error))
        return false;
    for (guint i = 0; i < columns->count && !session_is_cancelled(pairing->cache->session); i++)
        value_index_add(pairing->index, table->loaded->encoded_columns[columns->columns[i]]);
    return session_check(pairing->cache->session, error);
}

/* One table's columns, as they are looked up side by side. */
typedef struct {
    const Pairing *pairing;
    const CachedTable *table;
    const ColumnList *columns;
    GArray **members; /* for each, of guint: those that it is a child of */
    GArray **found;   /* for each, of Found */
} Lookups;

static RowSet *find_orphans(const Pairing *pairing, const EncodedColumn *column,
                            const CanonicalCodes *translation, guint member)
{
    AUTO_ARRAY guint8 *is_orphan = encoded_column_new_array(column, sizeof *is_orphan);
    for (guint32 code = 0; code < column->dictionary.size; code++)
        is_orphan[code] =
            !encoded_column_is_null(column, code) &&
            !value_index_holds(pairing->index, member, canonical_code(translation, code));
    return sift_codes(column, is_orphan);
}

/* What one column shares with one member. */
typedef struct {
    Overlap overlap;
    const Member *member;
    ColumnList *theirs;
    Inclusion inclusion;
} Match;

static void match_set(Match *match, const Pairing *pairing, Overlap overlap)
{
    match->overlap = overlap;
    match->member = &g_array_index(pairing->members, Member, overlap.member);
    const TableFacts *parent = match->inclusion.parent = match->member->table->facts;
    guint column = match->theirs->columns[0] = match->member->column;
    match->inclusion.orphan_count = match->inclusion.checked_count - overlap.rows;
    match->inclusion.coverage =
        MIN(overlap.values / (double)parent->columns[column].distinct_count, 1);
}

static Found match_finish(const Match *match, const Lookups *lookups,
                          const CanonicalCodes *translation)
{
    const Inclusion *inclusion = &match->inclusion;
    const EncodedColumn *column =
        lookups->table->loaded->encoded_columns[inclusion->columns->columns[0]];
    g_autofree RowSet *orphans =
        inclusion->orphan_count
            ? find_orphans(lookups->pairing, column, translation, match->overlap.member)
            : NULL;
    return found_new(lookups->table, inclusion->columns, match->member->table, match->theirs,
                     inclusion->checked_count, orphans, inclusion->coverage);
}

/* Below the strength, only a column's likeliest reference is ever reported. Thousands of tables may
 * have a key of its name, so the others are dropped here, before their orphans are sought. */
static void look_up(void *context, gsize number)
{
    const Lookups *lookups = context;
    const Pairing *pairing = lookups->pairing;
    const CachedTable *table = lookups->table;
    guint position = lookups->columns->columns[number];
    g_autofree ColumnList *ours = column_list_new(&position, 1);
    g_autofree ColumnList *theirs = column_list_new(&position, 1);
    Match match = {.theirs = theirs,
                   .inclusion = {table->facts, NULL, ours, theirs,
                                 table->facts->columns[position].filled_count, 0, 0, false}};
    const EncodedColumn *column = table->loaded->encoded_columns[position];
    CanonicalCodes translation = {0};
    value_index_translate(pairing->index, column, &translation);
    g_autoptr(GArray) overlaps = value_index_overlaps(pairing->index, column, &translation);
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(Overlap));
    double best_weak_score = 0;
    guint best_weak = G_MAXUINT; /* in `kept` */
    for (guint i = overlaps->len; i-- > 0;) {
        match_set(&match, pairing, g_array_index(overlaps, Overlap, i));
        Prospect prospect = prospect_of(pairing, table, position, match.member);
        bool is_weak = inclusion_strength(&match.inclusion) < pairing->strength;
        if (!prospect || (is_weak && prospect != PAIR_IS_NAMED))
            continue;
        g_array_append_val(lookups->members[number], match.overlap.member);
        double score = match.member->is_key && is_weak ? reference_score(&match.inclusion) : 0;
        if (score >= LIKELY_SCORE && score > best_weak_score) {
            if (best_weak < kept->len)
                g_array_remove_index(kept, best_weak);
            best_weak = kept->len;
            best_weak_score = score;
        } else if (is_weak || !match.member->is_key) {
            continue;
        }
        g_array_append_val(kept, match.overlap);
    }
    for (guint i = 0; i < kept->len && !session_is_cancelled(pairing->cache->session); i++) {
        match_set(&match, pairing, g_array_index(kept, Overlap, i));
        Found found = match_finish(&match, lookups, &translation);
        g_array_append_val(lookups->found[number], found);
    }
    buffer_clear(&translation.map);
}

static bool look_up_table(Pairing *pairing, const CachedTable *table, GError **error)
{
    g_autofree ColumnList *columns = column_list_with_capacity(table->facts->column_count);
    for (guint column = 0; column < table->facts->column_count; column++)
        if (may_have_parent(pairing, table, column))
            columns->columns[columns->count++] = column;
    if (!table_cache_load(pairing->cache, table, columns, error))
        return false;
    g_autofree GArray **members = g_new(GArray *, columns->count);
    g_autofree GArray **found = g_new(GArray *, columns->count);
    for (guint i = 0; i < columns->count; i++) {
        members[i] = g_array_new(false, false, sizeof(guint));
        found[i] = g_array_new(false, false, sizeof(Found));
    }
    parallel_for(pairing->cache->session->threads, columns->count, look_up,
                 &(Lookups){pairing, table, columns, members, found});
    for (guint i = 0; i < columns->count; i++) {
        for (guint m = 0; m < members[i]->len; m++) {
            const Member *member =
                &g_array_index(pairing->members, Member, g_array_index(members[i], guint, m));
            Child child = {table, columns->columns[i],
                           prospect_of(pairing, table, columns->columns[i], member) ==
                               PAIR_IS_NAMED};
            g_array_append_val(member->children, child);
        }
        g_array_append_vals(pairing->found, found[i]->data, found[i]->len);
        g_array_unref(members[i]);
        g_array_unref(found[i]);
    }
    return session_check(pairing->cache->session, error);
}

bool pairing_find_singles(Pairing *pairing, GError **error)
{
    const TableCache *cache = pairing->cache;
    const Progress *progress = &cache->session->progress;
    for (guint i = 0; i < cache->count; i++) {
        progress->report(progress->context,
                         (Advance){"indexing keys", (double)i / cache->count, 0});
        if (!index_keys(pairing, &cache->tables[i], error))
            return false;
    }
    value_index_seal(pairing->index);
    for (guint i = 0; i < cache->count; i++) {
        progress->report(progress->context,
                         (Advance){"matching columns", (double)i / cache->count, 0});
        if (!look_up_table(pairing, &cache->tables[i], error))
            return false;
    }
    return true;
}
