#include "relation_drift.h"

#include "base/name.h"
#include "divergence.h"

enum {
    KEY,
    DEPENDENCY,
    INCLUSION,
    MAX_COLUMNS_TO_VARY = 12,
    ROWS_PER_DETERMINANT = 10, /* with fewer, a dependency may have held by chance */
};

/* A side's relations, by the signatures of their columns and targets. */
typedef struct {
    const Portrait *portrait;
    GHashTable *relations;
    GHashTable *columns;
} Side;

/* For the columns whose bits are set in `kept`. Their order in the table may differ between loads.
 */
static char *signature(const Relation *relation, guint64 kept)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, g_free, true);
    for (guint i = 0; relation->columns[i]; i++) {
        if (i < 64 && !(kept >> i & 1))
            continue;
        char *key = name_key(relation->columns[i]);
        guint place = keys->len;
        while (relation->kind != INCLUSION && place && strcmp(keys->pdata[place - 1], key) > 0)
            place--;
        g_ptr_array_insert(keys, (int)place, key);
    }
    g_autofree char *columns = g_strjoinv("\n", (GStrv)keys->pdata);
    g_autofree char *target = name_key(relation->target);
    return g_strdup_printf("%d\n%s\n\n%s", relation->kind, columns, target);
}

static Side side_new(const Portrait *portrait)
{
    Side side = {portrait, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                 portrait_index_columns(portrait)};
    for (guint i = 0; i < portrait->relations->len; i++) {
        Relation *relation = &g_array_index(portrait->relations, Relation, i);
        g_hash_table_insert(side.relations, signature(relation, G_MAXUINT64), relation);
    }
    return side;
}

static void side_clear(Side *side)
{
    g_hash_table_unref(side->relations);
    g_hash_table_unref(side->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static double breach_share(const Relation *relation)
{
    return relation->breaches / MAX(relation->rows, 1);
}

/* The side's best result that implies the relation: the same, or one with only some of its columns.
 */
static const Relation *find_implying(const Side *side, const Relation *relation)
{
    guint count = g_strv_length(relation->columns);
    guint64 subsets = relation->kind == INCLUSION || count > MAX_COLUMNS_TO_VARY ? 1 : 1U << count;
    const Relation *best = NULL;
    for (guint64 dropped = 0; dropped < subsets && !(best && !best->breaches); dropped++) {
        g_autofree char *key = signature(relation, ~dropped);
        const Relation *found = g_hash_table_lookup(side->relations, key);
        best = found && (!best || breach_share(found) < breach_share(best)) ? found : best;
    }
    return best;
}

/* Whether the side's search would have found it. A column's own profile tells if it is unique. */
static bool was_sought(const Side *side, const Relation *relation)
{
    Reach reach = side->portrait->reaches[relation->kind];
    guint count = g_strv_length(relation->columns);
    for (guint i = 0; i < count; i++)
        if (name_index_find(side->columns, relation->columns[i]) < 0)
            return false;
    if (!reach.was_made || count > reach.max_columns || (relation->kind == KEY && count == 1))
        return false;
    if (relation->kind == INCLUSION)
        return name_find(relation->parent, (const char *const *)side->portrait->parents) >= 0;
    return 1 - breach_share(relation) >= reach.strength &&
           (relation->kind == KEY || name_index_find(side->columns, relation->target) >= 0);
}

static bool was_relied_on(const Side *side, const Relation *relation)
{
    if (relation->kind != DEPENDENCY)
        return relation->kind == INCLUSION || relation->is_primary;
    int place = relation->columns[0] && !relation->columns[1]
                    ? name_index_find(side->columns, relation->columns[0])
                    : -1;
    return place >= 0 && !relation->breaches &&
           portrait_column(side->portrait, (guint)place)->distinct * ROWS_PER_DETERMINANT <=
               relation->rows;
}

/* `ours` has the relation, and `theirs` may have it less well or not at all. */
static void compare_relation(Judge *judge, const Side *ours, const Relation *relation,
                             const Side *theirs, bool is_gain)
{
    static const char *const nouns[] = {"key", "dependency", "reference"};
    const Relation *other = find_implying(theirs, relation);
    double share = breach_share(relation);
    double rows = other ? other->rows : theirs->portrait->rows;
    /* What a search does not report is weaker than its strength. */
    double breaches =
        other ? other->breaches
              : floor((1 - theirs->portrait->reaches[relation->kind].strength) * rows) + 1;
    double rise = breaches / MAX(rows, 1) - share;
    if (!rows || (other && (rise <= 0 || (share && (relation->kind != INCLUSION || rise < 0.01)))))
        return;
    bool matters = !is_gain && was_relied_on(ours, relation) && (!share || fabs(rise) >= 0.01) &&
                   (relation->kind != DEPENDENCY || rise >= 0.01) &&
                   (surprise_of_shares(relation->breaches, relation->rows, MIN(breaches, rows),
                                       rows) >= judge->bar ||
                    (relation->kind == INCLUSION && !other));
    g_autofree char *columns = g_strjoinv(", ", relation->columns);
    g_autofree char *held = g_strdup(share ? PERCENT_TEXT(1 - share) : "exact");
    g_autofree char *weaker = g_strdup(other ? PERCENT_TEXT(1 - breach_share(other)) : "not found");
    ChangeValue figures[2] = {change_number(1 - share),
                              other ? change_number(1 - breach_share(other)) : NO_CHANGE_VALUE};
    judge->column = relation->kind == DEPENDENCY ? relation->target : columns;
    changes_add(judge->changes, CHANGE_KEY_LOST + 2 * relation->kind + is_gain, judge->column,
                matters, figures[is_gain], figures[!is_gain], "the %s %s%s%s was %s, and is %s",
                nouns[relation->kind], columns, *relation->target ? " → " : "", relation->target,
                is_gain ? weaker : held, is_gain ? held : weaker);
}

void drift_of_relations(Judge *judge, const Portrait *before, const Portrait *after)
{
    g_auto(Side) old = side_new(before);
    g_auto(Side) new = side_new(after);
    const Side *sides[2] = {&old, &new};
    for (int is_gain = 0; is_gain < 2; is_gain++) {
        const GArray *relations = sides[is_gain]->portrait->relations;
        for (guint i = 0; i < relations->len && !cancel_is_requested(judge->cancel); i++) {
            const Relation *relation = &g_array_index(relations, Relation, i);
            if (relation->is_notable && was_sought(sides[!is_gain], relation))
                compare_relation(judge, sides[is_gain], relation, sides[!is_gain], is_gain);
        }
    }
    judge->column = NULL;
}
