/* A search reports only minimal relations. So a relation of one snapshot still holds in the other
 * if that has the same relation, or one with only some of its columns. */
#include "relation_drift.h"

#include "base/name.h"

#define MIN_WEAKENING 0.01 /* a smaller loss of strength does not matter */

enum {
    MAX_COLUMNS_FOR_SUBSETS = 12,
    ROWS_PER_DETERMINANT = 10, /* with fewer, a dependency may have held by chance */
};

static void clear_relation(void *item)
{
    Relation *relation = item;
    g_strfreev(relation->columns);
    g_free(relation->target);
    g_free(relation->parent);
}

RelationSet *relation_set_new(const Profile *profile)
{
    RelationSet *set = g_new(RelationSet, 1);
    *set = (RelationSet){profile, .found = g_array_new(false, false, sizeof(Relation))};
    g_array_set_clear_func(set->found, clear_relation);
    return set;
}

void relation_set_free(RelationSet *set)
{
    g_array_unref(set->found);
    g_strfreev(set->parents);
    g_free(set);
}

typedef struct {
    const RelationSet *set;
    GHashTable *relations; /* by their signatures */
    GHashTable *columns;   /* from profile_index_columns */
} RelationIndex;

/* Returns a key for the relation, with only the columns whose bits are set in `kept`. The names are
 * sorted, because the order of a table's columns may differ between snapshots. */
static char *signature(const Relation *relation, guint64 kept)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, g_free, true);
    for (guint i = 0; relation->columns[i]; i++) {
        if (i < 64 && !(kept >> i & 1))
            continue;
        char *key = name_key(relation->columns[i]);
        guint place = keys->len;
        while (relation->kind != RELATION_INCLUSION && place &&
               strcmp(keys->pdata[place - 1], key) > 0)
            place--;
        g_ptr_array_insert(keys, (int)place, key);
    }
    g_autofree char *columns = g_strjoinv("\n", (GStrv)keys->pdata);
    g_autofree char *target = name_key(relation->target);
    return g_strdup_printf("%d\n%s\n\n%s", relation->kind, columns, target);
}

static RelationIndex index_relations(const RelationSet *set)
{
    RelationIndex index = {set, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           profile_index_columns(set->profile)};
    for (guint i = 0; i < set->found->len; i++) {
        Relation *relation = &g_array_index(set->found, Relation, i);
        g_hash_table_insert(index.relations, signature(relation, G_MAXUINT64), relation);
    }
    return index;
}

static void index_clear(RelationIndex *index)
{
    g_hash_table_unref(index->relations);
    g_hash_table_unref(index->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RelationIndex, index_clear)

static double fraction_of(Proportion violations)
{
    return violations.count / MAX(violations.total, 1);
}

/* Returns the strongest relation in the index that implies this one, or NULL. */
static const Relation *find_implying(const RelationIndex *index, const Relation *relation)
{
    guint count = g_strv_length(relation->columns);
    guint64 subsets =
        relation->kind == RELATION_INCLUSION || count > MAX_COLUMNS_FOR_SUBSETS ? 1 : 1U << count;
    const Relation *best = NULL;
    for (guint64 dropped = 0; dropped < subsets && !(best && !best->violations.count); dropped++) {
        g_autofree char *key = signature(relation, ~dropped);
        const Relation *found = g_hash_table_lookup(index->relations, key);
        if (found && (!best || fraction_of(found->violations) < fraction_of(best->violations)))
            best = found;
    }
    return best;
}

/* Whether the indexed snapshot's search would have found the relation. A key of one column is left
 * out, because the comparison of that column reports it. */
static bool was_searched_for(const RelationIndex *index, const Relation *relation)
{
    RelationSearch search = index->set->searches[relation->kind];
    guint count = g_strv_length(relation->columns);
    for (guint i = 0; i < count; i++)
        if (name_index_find(index->columns, relation->columns[i]) < 0)
            return false;
    if (!search.was_made || count > search.max_columns ||
        (relation->kind == RELATION_KEY && count == 1))
        return false;
    if (relation->kind == RELATION_INCLUSION)
        return name_find(relation->parent, (const char *const *)index->set->parents) >= 0;
    return 1 - fraction_of(relation->violations) >= search.min_strength &&
           (relation->kind == RELATION_KEY ||
            name_index_find(index->columns, relation->target) >= 0);
}

/* Someone may rely on a foreign key, on the primary key, or on an exact dependency on one column.
 */
static bool may_be_relied_on(const RelationIndex *index, const Relation *relation)
{
    if (relation->kind != RELATION_DEPENDENCY)
        return relation->kind == RELATION_INCLUSION || relation->is_primary;
    int column = g_strv_length(relation->columns) == 1
                     ? name_index_find(index->columns, relation->columns[0])
                     : -1;
    return column >= 0 && !relation->violations.count &&
           index->set->profile->columns[column].distinct_count * ROWS_PER_DETERMINANT <=
               relation->violations.total;
}

/* `other` is the weaker form of the relation in the other snapshot, or NULL if it has none. */
static void add_relation(GPtrArray *changes, const Relation *relation, const Relation *other,
                         bool is_gain, bool is_significant)
{
    static const struct {
        const char *noun;
        ChangeKind lost, gained;
    } kinds[RELATION_KINDS] = {
        {"key", CHANGE_KEY_LOST, CHANGE_KEY_GAINED},
        {"dependency", CHANGE_DEPENDENCY_LOST, CHANGE_DEPENDENCY_GAINED},
        {"foreign key", CHANGE_INCLUSION_LOST, CHANGE_INCLUSION_GAINED},
    };
    double strengths[2] = {1 - fraction_of(relation->violations),
                           other ? 1 - fraction_of(other->violations) : NAN};
    const char *texts[2] = {relation->violations.count ? PERCENT_TEXT(strengths[0]) : "exact",
                            other ? PERCENT_TEXT(strengths[1]) : "not found"};
    g_autofree char *columns = g_strjoinv(", ", relation->columns);
    /* Masking finds the parent of a foreign key by the arrow in this message. */
    changes_add(changes, is_gain ? kinds[relation->kind].gained : kinds[relation->kind].lost,
                relation->kind == RELATION_DEPENDENCY ? relation->target : columns, is_significant,
                change_number(strengths[is_gain]), change_number(strengths[!is_gain]),
                "the %s %s%s%s was %s, and is %s", kinds[relation->kind].noun, columns,
                *relation->target ? " → " : "", relation->target, texts[is_gain], texts[!is_gain]);
}

/* `ours` has the relation. `theirs` may have it with more violations, or not at all. */
static void compare_relation(Drift *drift, const Relation *relation, const RelationIndex *ours,
                             const RelationIndex *theirs, bool is_gain)
{
    const Relation *other = find_implying(theirs, relation);
    /* A relation that a search did not report has just too many violations, or more. */
    double rows = theirs->set->profile->row_count;
    double min_strength = theirs->set->searches[relation->kind].min_strength;
    Proportion violations =
        other ? other->violations : (Proportion){floor((1 - min_strength) * rows) + 1, rows};
    bool is_exact = !relation->violations.count;
    bool is_inclusion = relation->kind == RELATION_INCLUSION;
    double rise = fraction_of(violations) - fraction_of(relation->violations);
    bool is_weaker = !other || (rise > 0 && (is_exact || (is_inclusion && rise >= MIN_WEAKENING)));
    if (!violations.total || !is_weaker)
        return;
    violations.count = MIN(violations.count, violations.total);
    bool is_large = (is_exact || fabs(rise) >= MIN_WEAKENING) &&
                    (relation->kind != RELATION_DEPENDENCY || rise >= MIN_WEAKENING);
    bool is_beyond_noise =
        divergence_of_proportions(relation->violations, violations) >= drift->noise_limit ||
        (is_inclusion && !other);
    add_relation(drift->changes, relation, other, is_gain,
                 !is_gain && is_large && is_beyond_noise && may_be_relied_on(ours, relation));
}

void relation_drift_find(Drift *drift, const RelationSet *before, const RelationSet *after,
                         const CancelToken *cancel)
{
    g_auto(RelationIndex) old = index_relations(before);
    g_auto(RelationIndex) new = index_relations(after);
    const RelationIndex *sides[2] = {&old, &new};
    for (int is_gain = 0; is_gain < 2; is_gain++) {
        const GArray *found = sides[is_gain]->set->found;
        for (guint i = 0; i < found->len && !cancel_is_requested(cancel); i++) {
            const Relation *relation = &g_array_index(found, Relation, i);
            if (relation->is_notable && was_searched_for(sides[!is_gain], relation))
                compare_relation(drift, relation, sides[is_gain], sides[!is_gain], is_gain);
        }
    }
}
