#include "inclusions.h"

#include "base/name.h"
#include "pairing.h"
#include "table/selection.h"

Found found_new(const CachedTable *child, const ColumnList *columns, const CachedTable *parent,
                const ColumnList *parent_columns, guint64 checked_count, const RowSet *orphans,
                double coverage)
{
    ColumnList *ours = column_list_new(columns->columns, columns->count);
    ColumnList *theirs = column_list_new(parent_columns->columns, columns->count);
    for (guint i = 0; i < columns->count; i++) {
        guint place = 0;
        for (guint other = 0; other < columns->count; other++)
            place += columns->columns[other] < columns->columns[i];
        ours->columns[place] = columns->columns[i];
        theirs->columns[place] = parent_columns->columns[i];
    }
    g_autoptr(Groups) groups = orphans ? loaded_table_groups(child->loaded, columns) : NULL;
    return (Found){
        {child->facts, parent->facts, ours, theirs, checked_count,
         orphans ? row_set_count(orphans) : 0, coverage, false},
        child,
        parent,
        orphans ? groups_commonest(groups, orphans, MAX_VIOLATIONS) : NULL,
    };
}

void found_clear(void *item)
{
    Found *found = item;
    g_free((ColumnList *)found->inclusion.columns);
    g_free((ColumnList *)found->inclusion.parent_columns);
    g_clear_pointer(&found->orphans, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Found, found_clear)

static bool measure(Found *found, TableCache *cache, const CachedTable *child,
                    const ColumnList *columns, const CachedTable *parent,
                    const ColumnList *parent_columns, GError **error)
{
    if (!table_cache_load(cache, child, columns, error))
        return false;
    /* Not through the shelf, which might make room by undoing the first. */
    loaded_table_want(parent->loaded, parent_columns);
    if (!loaded_table_load(parent->loaded, NULL, error))
        return false;
    double coverage = 0;
    g_autofree RowSet *filled = select_filled(child->loaded, columns);
    g_autofree RowSet *orphans =
        select_orphans(child->loaded, columns, parent->loaded, parent_columns, &coverage);
    *found =
        found_new(child, columns, parent, parent_columns, row_set_count(filled), orphans, coverage);
    return true;
}

bool inclusion_test(TableCache *cache, const CachedTable *child, const ColumnList *columns,
                    const CachedTable *parent, const ColumnList *parent_columns,
                    const DiscoveryWriter *writer, GError **error)
{
    g_auto(Found) found = {0};
    if (!measure(&found, cache, child, columns, parent, parent_columns, error))
        return false;
    discoveries_add_inclusion(
        writer, &found.inclusion,
        (InclusionVerdict){parent->loaded->snapshot->version, NAN, false, found.orphans});
    return true;
}

/* A declared reference is measured whatever its types, its strength and its parent's keys are. */
static bool measure_declared(TableCache *cache, GArray *found, GError **error)
{
    g_autofree const char **names = g_new0(const char *, cache->count + 1);
    for (guint i = 0; i < cache->count; i++)
        names[i] = cache->tables[i].facts->name;
    g_autoptr(GHashTable) places = name_index_new(names);
    for (const CachedTable *child = cache->tables; child < cache->tables + cache->count; child++)
        for (guint i = 0; i < child->facts->references->len; i++) {
            const DeclaredReference *declared =
                &g_array_index(child->facts->references, DeclaredReference, i);
            int place = name_index_find(places, declared->parent);
            g_autofree ColumnList *theirs =
                place < 0 ? NULL
                          : table_facts_find_columns(cache->tables[place].facts,
                                                     (const char *const *)declared->parent_columns);
            if (!theirs || theirs->count != declared->columns->count) {
                session_notice(
                    cache->session,
                    "%s declares a foreign key to %s, which is not measured: that table or its columns are not among these.",
                    child->facts->name, declared->parent);
                continue;
            }
            Found next;
            if (!measure(&next, cache, child, declared->columns, &cache->tables[place], theirs,
                         error))
                return false;
            next.inclusion.is_declared = true;
            g_array_append_val(found, next);
        }
    return true;
}

static void clear_member(void *member)
{
    g_array_unref(((Member *)member)->children);
}

static bool search(TableCache *cache, double strength, Comparison comparison, GArray *found,
                   bool *is_complete, GError **error)
{
    g_autoptr(ValueIndex) index = value_index_new(comparison, cache->session->budget);
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(Member));
    g_array_set_clear_func(members, clear_member);
    Pairing pairing = {cache, strength, comparison, index, members, found};
    return pairing_find_singles(&pairing, error) &&
           pairing_find_composites(&pairing, is_complete, error);
}

static bool has_stricter_columns(const Found *found)
{
    const LoadedTable *child = found->child->loaded;
    const LoadedTable *parent = found->parent->loaded;
    for (guint i = 0; i < found->inclusion.columns->count; i++) {
        const ColumnType *ours = &child->column_types[found->inclusion.columns->columns[i]];
        const ColumnType *theirs =
            &parent->column_types[found->inclusion.parent_columns->columns[i]];
        if ((ours->spec.widest == TYPE_TEXT || theirs->spec.widest == TYPE_TEXT) &&
            comparison_between(ours->comparison, theirs->comparison) !=
                comparison_between(child->comparison, parent->comparison))
            return true;
    }
    return false;
}

/* The search goes by each table's most lenient collation, and so may have found too much. */
static bool measure_strictly(TableCache *cache, GArray *found, GError **error)
{
    for (Found *next = (Found *)found->data; next && next < (Found *)found->data + found->len;
         next++) {
        Found exact;
        if (next->inclusion.is_declared || !has_stricter_columns(next))
            continue;
        if (!measure(&exact, cache, next->child, next->inclusion.columns, next->parent,
                     next->inclusion.parent_columns, error))
            return false;
        found_clear(next);
        *next = exact;
    }
    return true;
}

static int compare_children(const void *first, const void *second)
{
    const Found *a = first;
    const Found *b = second;
    const ColumnList *ours = a->inclusion.columns;
    const ColumnList *theirs = b->inclusion.columns;
    if (a->child != b->child)
        return a->child < b->child ? -1 : 1;
    int order = (int)ours->count - (int)theirs->count;
    for (guint i = 0; !order && i < ours->count; i++)
        order = (int)ours->columns[i] - (int)theirs->columns[i];
    return order;
}

static bool repeats_declared(const Found *rivals, const Found *found)
{
    for (const Found *other = rivals; other < found && other->inclusion.is_declared; other++)
        if (other->parent == found->parent &&
            column_lists_equal(other->inclusion.parent_columns, found->inclusion.parent_columns))
            return true;
    return false;
}

/* Rivals have the same columns, and any that are declared come first. Only one is a likely key. */
static bool store_rivals(TableCache *cache, const Found *rivals, guint count, double strength,
                         GError **error)
{
    g_autofree double *scores = g_new(double, count);
    guint best = 0;
    for (guint i = 0; i < count; i++) {
        scores[i] = reference_score(&rivals[i].inclusion);
        best = scores[i] > scores[best] && !rivals->inclusion.is_declared ? i : best;
    }
    DiscoveryWriter writer = table_cache_writer(rivals->child);
    for (guint i = 0; i < count; i++) {
        const Inclusion *inclusion = &rivals[i].inclusion;
        bool is_likely = inclusion->is_declared || (i == best && scores[i] >= LIKELY_SCORE);
        if ((!is_likely && inclusion_strength(inclusion) < strength) ||
            repeats_declared(rivals, &rivals[i]))
            continue;
        if (rivals[i].orphans && !table_cache_load(cache, rivals->child, inclusion->columns, error))
            return false;
        discoveries_add_inclusion(&writer, inclusion,
                                  (InclusionVerdict){rivals[i].parent->loaded->snapshot->version,
                                                     scores[i], is_likely, rivals[i].orphans});
    }
    return session_check(cache->session, error);
}

/* A bit for each. */
static guint comparisons_between_tables(const TableCache *cache)
{
    guint own = 0;
    guint between = 0;
    for (guint i = 0; i < cache->count; i++) {
        Comparison ours = cache->tables[i].facts->comparison;
        own |= 1U << ours;
        for (Comparison theirs = 0; theirs <= COMPARE_LIKE_A_SERVER; theirs++)
            between |= (own >> theirs & 1) << comparison_between(ours, theirs);
    }
    return between;
}

bool inclusions_find(TableCache *cache, double strength, bool *is_complete, GError **error)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Found));
    g_array_set_clear_func(found, found_clear);
    if (!measure_declared(cache, found, error))
        return false;
    /* Each pair of tables is matched in the search under the comparison between them. */
    guint needed = comparisons_between_tables(cache);
    for (Comparison comparison = 0; comparison <= COMPARE_LIKE_A_SERVER; comparison++)
        if (needed & 1U << comparison &&
            !search(cache, strength, comparison, found, is_complete, error))
            return false;
    if (!measure_strictly(cache, found, error))
        return false;
    g_array_sort(found, compare_children);
    const Found *all = (const Found *)found->data;
    for (guint start = 0, end = 0; start < found->len; start = end) {
        while (end < found->len && compare_children(&all[start], &all[end]) == 0)
            end++;
        if (!store_rivals(cache, all + start, end - start, strength, error))
            return false;
    }
    return true;
}
