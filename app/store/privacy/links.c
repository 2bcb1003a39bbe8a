#include "links.h"

#include "base/name.h"
#include "header.h"
#include "sql/translate.h"

enum {
    SHORTEST_PHONE = 7
};

/* `to` may hold values of `from`. */
typedef struct {
    MaskField *from;
    MaskField *to;
    bool passes_rare; /* too, and not only what is personal */
} Link;

typedef struct {
    MaskDataset *dataset;
    char *query;        /* in the form of name_key */
    GPtrArray *sources; /* of MaskDataset */
    bool is_unknown;    /* it reads something that is no longer there */
    bool reads_all;
} Derivation;

struct Links {
    Mask *mask;
    Rows *pairs;            /* of linked columns, in the whole workbench */
    GHashTable *by_dataset; /* by name_key, a GArray of indexes into those */
    GArray *links;
    GArray *derivations;
};

/* Of any load, since a later one may not have been searched. Two datasets that `diff` compared are
 * linked by all names that they share, and have no names here. */
static const char PAIRS[] =
    "SELECT DISTINCT dataset, ours.value AS name, parent_dataset, theirs.value AS parent_name FROM ("
    "  SELECT DISTINCT d.name AS dataset, columns, parent_dataset, parent_columns FROM ("
    "   SELECT snapshot_id, columns, parent_dataset, parent_columns FROM assay_inclusion WHERE is_likely"
    "   UNION ALL SELECT snapshot_id, columns, parent_dataset, parent_columns FROM assay_declared_key"
    "   WHERE kind = 'foreign' AND parent_dataset NOTNULL)"
    "  JOIN assay_snapshot s ON s.id = snapshot_id JOIN assay_dataset d ON d.id = dataset_id),"
    " json_each(columns) ours, json_each(parent_columns) theirs"
    " WHERE ours.key = theirs.key AND ours.value NOTNULL AND theirs.value NOTNULL"
    " UNION SELECT a.name, NULL, b.name, NULL"
    " FROM (SELECT DISTINCT old_snapshot_id, new_snapshot_id FROM assay_change)"
    " JOIN assay_snapshot o ON o.id = old_snapshot_id JOIN assay_dataset a ON a.id = o.dataset_id"
    " JOIN assay_snapshot n ON n.id = new_snapshot_id JOIN assay_dataset b ON b.id = n.dataset_id"
    " WHERE a.id <> b.id";

static void clear_derivation(void *item)
{
    Derivation *derivation = item;
    g_free(derivation->query);
    g_ptr_array_unref(derivation->sources);
}

static void index_pair(Links *links, guint index, const char *end)
{
    char *key = name_key(row_string((Row){links->pairs, index}, end));
    GArray *indexes = g_hash_table_lookup(links->by_dataset, key);
    indexes = indexes ? g_array_ref(indexes) : g_array_new(false, false, sizeof index);
    g_hash_table_insert(links->by_dataset, key, g_array_append_val(indexes, index));
}

Links *links_new(Mask *mask)
{
    Links *links = g_new(Links, 1);
    *links = (Links){
        mask, sql_rows(mask->sql, PAIRS, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        g_array_new(false, false, sizeof(Link)), g_array_new(false, false, sizeof(Derivation))};
    g_array_set_clear_func(links->derivations, clear_derivation);
    for (guint i = 0; i < links->pairs->count; i++) {
        index_pair(links, i, "dataset");
        index_pair(links, i, "parent_dataset");
    }
    return links;
}

void links_free(Links *links)
{
    rows_free(links->pairs);
    g_hash_table_unref(links->by_dataset);
    g_array_unref(links->links);
    g_array_unref(links->derivations);
    g_free(links);
}

/* `child` takes its values from `parent`. A rare value of the child says nothing of the parent's
 * rows, unless the two are alike row for row. */
static void add_link(Links *links, const MaskColumn *child, const MaskColumn *parent,
                     bool are_alike)
{
    const Link both[] = {{parent->field, child->field, true},
                         {child->field, parent->field, are_alike}};
    g_array_append_vals(links->links, both, G_N_ELEMENTS(both));
}

/* A column that went and one that came may be the same, under another name. */
static void link_renamings(Links *links, const MaskSnapshot *before, const MaskSnapshot *after)
{
    g_autoptr(GPtrArray) came = g_ptr_array_new();
    for (guint i = 0; i < after->columns->len; i++) {
        MaskColumn *column = after->columns->pdata[i];
        if (!g_hash_table_contains(before->by_key, column->field->key))
            g_ptr_array_add(came, column);
    }
    for (guint i = 0; came->len && i < before->columns->len; i++) {
        const MaskColumn *old = before->columns->pdata[i];
        const MaskColumn *nearest = NULL;
        if (g_hash_table_contains(after->by_key, old->field->key))
            continue;
        for (guint n = 0; n < came->len; n++) {
            const MaskColumn *new = came->pdata[n];
            bool is_alike = new->type == old->type &&new->max_length == old->max_length;
            if (is_alike ? !nearest || new->position <= old->position
                         : new->position == old->position &&new->type == old->type && !nearest)
                nearest = new;
        }
        if (nearest)
            add_link(links, nearest, old, true);
    }
}

static void link_compared(Links *links, const MaskDataset *old, const MaskDataset *new)
{
    GHashTableIter fields;
    g_hash_table_iter_init(&fields, old->fields);
    for (void *key = NULL; g_hash_table_iter_next(&fields, &key, NULL);)
        if (mask_dataset_column(new, key))
            add_link(links, mask_dataset_column(new, key), mask_dataset_column(old, key), true);
    if (old->loads->len && new->loads->len)
        link_renamings(links, old->loads->pdata[old->loads->len - 1],
                       new->loads->pdata[new->loads->len - 1]);
}

static void link_pair(Links *links, const MaskDataset *subject, Row pair)
{
    const MaskDataset *dataset = mask_read_dataset(links->mask, row_string(pair, "dataset"));
    const MaskDataset *parent = mask_read_dataset(links->mask, row_string(pair, "parent_dataset"));
    /* The pair comes up once for each end. */
    if (dataset != subject || !parent)
        return;
    if (!row_has(pair, "name")) {
        link_compared(links, dataset, parent);
        return;
    }
    const MaskColumn *ours = mask_dataset_column(dataset, row_string(pair, "name"));
    const MaskColumn *theirs = mask_dataset_column(parent, row_string(pair, "parent_name"));
    if (!ours || !theirs)
        return;
    ours->field->is_in_foreign_key = theirs->field->is_in_foreign_key = true;
    add_link(links, ours, theirs, ours->is_unique);
}

static void add_source(Links *links, Derivation *derivation, const char *name)
{
    MaskDataset *source = mask_read_dataset(links->mask, name);
    if (source && source != derivation->dataset)
        g_ptr_array_add(derivation->sources, source);
    derivation->is_unknown |= !source && !g_str_has_prefix(name, "json_");
}

/* Goes by the tables that the query names, which works even after their rows were pruned. A query
 * that reads assay's own tables could have values of any dataset. So could one that an earlier
 * release took, and this one cannot parse. */
static void add_derivation(Links *links, MaskDataset *dataset, const char *query)
{
    Derivation derivation = {dataset, name_key(query), g_ptr_array_new(), false, false};
    g_autoptr(GError) failure = NULL;
    g_auto(GStrv) tables = sql_list_tables(query, &failure);
    derivation.reads_all = !tables;
    for (int i = 0; tables && tables[i]; i++) {
        tables[i][strcspn(tables[i], "@")] = '\0';
        g_autofree char *key = name_key(tables[i]);
        if (g_str_has_prefix(key, "assay_"))
            derivation.reads_all = true;
        else
            add_source(links, &derivation, key);
    }
    g_autoptr(GList) all =
        derivation.reads_all ? g_hash_table_get_keys(links->mask->dataset_ids) : NULL;
    for (const GList *key = all; key; key = key->next)
        add_source(links, &derivation, key->data);
    g_array_append_val(links->derivations, derivation);
}

static void link_dataset(Links *links, MaskDataset *dataset)
{
    g_autofree char *key = name_key(dataset->name);
    const GArray *indexes = g_hash_table_lookup(links->by_dataset, key);
    for (guint i = 0; indexes && i < indexes->len; i++)
        link_pair(links, dataset, (Row){links->pairs, g_array_index(indexes, guint, i)});
    const MaskSnapshot *before = NULL;
    for (guint i = 0; i < dataset->loads->len; before = dataset->loads->pdata[i++]) {
        const MaskSnapshot *load = dataset->loads->pdata[i];
        if (before)
            link_renamings(links, before, load);
        if (load->query && (!before || g_strcmp0(before->query, load->query) != 0))
            add_derivation(links, dataset, load->query);
    }
}

/* These return whether anything changed, as do the functions that call them. */
static bool set_personal(MaskField *field, const char *personal)
{
    bool has_changed = personal && !field->personal && !field->is_cleared;
    field->personal = has_changed ? personal : field->personal;
    return has_changed;
}

static bool set_flag(bool *flag, bool value)
{
    bool has_changed = value && !*flag;
    *flag |= value;
    return has_changed;
}

static bool spread_in_dataset(MaskDataset *dataset)
{
    g_autoptr(GList) fields = g_hash_table_get_values(dataset->fields);
    bool has_changed = false;
    for (const GList *at = fields; at; at = at->next)
        dataset->is_about_people |= ((const MaskField *)at->data)->personal != NULL;
    for (const GList *at = fields; at; at = at->next) {
        MaskField *field = at->data;
        has_changed |= set_flag(&field->hides_rare, dataset->is_about_people);
        has_changed |= set_flag(&dataset->hides_values, field->hides_rare);
    }
    return has_changed;
}

static bool spread_along(const Link *link)
{
    bool has_changed = set_personal(link->to, link->from->personal);
    bool hides_rare = link->passes_rare && link->from->hides_rare && !link->to->is_cleared;
    return set_flag(&link->to->hides_rare, hides_rare) || has_changed;
}

/* What a query takes from its sources. */
typedef struct {
    const char *personal; /* of a personal column that it names */
    bool reads_hidden;    /* it may return values that are hidden where they come from */
} Intake;

static bool hides_single_values(Mask *mask, const MaskField *field)
{
    for (guint i = 0; i < field->columns->len; i++) {
        MaskColumn *column = field->columns->pdata[i];
        /* Of a measure, only the misfits are hidden. */
        if (mask_shown(mask, column) >= (column->has_misfits ? SHOWN_STATISTICS : SHOWN_COMMON))
            return true;
    }
    return false;
}

static Intake find_intake(Mask *mask, const Derivation *derivation)
{
    Intake intake = {NULL, derivation->is_unknown};
    bool takes_all =
        derivation->reads_all || g_regex_match_simple("(select|distinct|all|[,.])\\s*\\*",
                                                      derivation->query, G_REGEX_RAW, 0);
    for (guint i = 0; i < derivation->sources->len; i++) {
        const MaskDataset *source = derivation->sources->pdata[i];
        g_autoptr(GList) fields =
            source->hides_values ? g_hash_table_get_values(source->fields) : NULL;
        for (const GList *at = fields; at; at = at->next) {
            const MaskField *field = at->data;
            bool is_named = text_mentions(derivation->query, field->key) || strchr(field->key, '"');
            intake.personal = is_named && field->personal ? field->personal : intake.personal;
            intake.reads_hidden |= (is_named || takes_all) && hides_single_values(mask, field);
        }
    }
    return intake;
}

/* A column is what its namesake in a source is. A new one may have been made of anything that the
 * query names. */
static bool spread_into_field(const Derivation *derivation, Intake intake, MaskField *field)
{
    bool has_changed = set_flag(&field->hides_rare, intake.reads_hidden && !field->is_cleared);
    bool has_namesake = false;
    for (guint i = 0; i < derivation->sources->len; i++) {
        const MaskDataset *source = derivation->sources->pdata[i];
        const MaskField *namesake = g_hash_table_lookup(source->fields, field->key);
        has_namesake |= namesake != NULL;
        has_changed |= namesake && set_personal(field, namesake->personal);
        has_changed |=
            set_flag(&field->is_name_hidden, header_is_quoted(source, text_of(field->key)));
    }
    const MaskColumn *column = field->columns->pdata[field->columns->len - 1];
    bool could_hold = column->type == TYPE_TEXT || column->max_length >= SHORTEST_PHONE;
    return (!has_namesake && could_hold && set_personal(field, intake.personal)) || has_changed;
}

static bool spread_into_derived(Mask *mask, const Derivation *derivation)
{
    Intake intake = find_intake(mask, derivation);
    bool has_changed = set_flag(&derivation->dataset->hides_values, intake.reads_hidden);
    for (guint i = 0; i < derivation->sources->len; i++)
        has_changed |=
            set_flag(&derivation->dataset->hides_names,
                     header_is_quoted(derivation->sources->pdata[i], text_of(derivation->query)));
    g_autoptr(GList) fields = g_hash_table_get_values(derivation->dataset->fields);
    for (const GList *at = fields; at; at = at->next)
        has_changed |= spread_into_field(derivation, intake, at->data);
    return has_changed;
}

void links_spread(Links *links)
{
    Mask *mask = links->mask;
    while (mask->unlinked->len)
        link_dataset(links, g_ptr_array_steal_index(mask->unlinked, mask->unlinked->len - 1));
    g_autoptr(GList) datasets = g_hash_table_get_values(mask->datasets);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const GList *at = datasets; at; at = at->next) {
            has_changed |= spread_in_dataset(at->data);
            if (!mask->shows_personal)
                header_rename(at->data);
        }
        for (guint i = 0; i < links->links->len; i++)
            has_changed |= spread_along(&g_array_index(links->links, Link, i));
        for (guint i = 0; i < links->derivations->len; i++)
            has_changed |=
                spread_into_derived(mask, &g_array_index(links->derivations, Derivation, i));
    }
}
