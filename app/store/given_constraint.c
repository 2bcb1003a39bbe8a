#include "given_constraint.h"

#include "discover/search.h"
#include "store/load/profiling.h"
#include "store/privacy/copy.h"

static ColumnList *find_columns(Sql *sql, const Snapshot *snapshot, const char *text,
                                GError **error)
{
    g_autoptr(GArray) places = snapshot_find_columns(sql, snapshot, text, error);
    return places ? column_list_new((const guint *)places->data, places->len) : NULL;
}

/* A dataset's name may have dots of its own, so the longest that exists is taken. */
static Snapshot *find_parent(Sql *sql, const char *text, const char **columns, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(text));
    for (char *dot = name + strlen(name); dot; dot = strrchr(name, '.')) {
        *dot = '\0';
        Snapshot *parent = snapshot_find(sql, name, NULL);
        const char *rest = strstr(text, name) + strlen(name);
        if (parent) {
            *columns = *rest == '.' ? rest + 1 : *columns;
            return parent;
        }
    }
    return snapshot_find(sql, name, error);
}

static bool parse_sides(Hypothesis *hypothesis, const Session *session, GPtrArray *snapshots,
                        const char *left, const char *right, GError **error)
{
    Sql *sql = &session->workbench->sql;
    const Snapshot *snapshot = snapshots->pdata[0];
    bool is_empty = hypothesis->kind == DISCOVER_DEPENDENCIES && !text_trim(text_of(left)).length;
    hypothesis->columns =
        is_empty ? column_list_with_capacity(0) : find_columns(sql, snapshot, left, error);
    if (!hypothesis->columns || hypothesis->kind == DISCOVER_KEYS)
        return hypothesis->columns;
    const char *names = hypothesis->kind == DISCOVER_INCLUSIONS ? left : right;
    if (hypothesis->kind == DISCOVER_INCLUSIONS) {
        Snapshot *parent = find_parent(sql, right, &names, error);
        if (!parent)
            return false;
        g_ptr_array_add(snapshots, parent);
        if (!profiling_ensure(session, snapshot = parent, error))
            return false;
    }
    hypothesis->others = find_columns(sql, snapshot, names, error);
    if (hypothesis->kind == DISCOVER_INCLUSIONS)
        return hypothesis->others &&
               (hypothesis->others->count == hypothesis->columns->count ||
                fail(error, "an inclusion needs as many columns on both sides."));
    return hypothesis->others &&
           (hypothesis->others->count == 1 || fail(error, "a dependency has one dependent."));
}

/* Names may hold a colon too, so the first one after which all is in order parts the sides. */
static const char *find_separator(Sql *sql, const Snapshot *snapshot, const char *text)
{
    const char *arrow = strstr(text, "->");
    for (const char *colon = strchr(text, ':'); colon && !arrow; colon = strchr(colon + 1, ':')) {
        g_autofree char *left = g_strndup(text, (gsize)(colon - text));
        g_autofree ColumnList *columns = find_columns(sql, snapshot, left, NULL);
        if (columns)
            return colon;
    }
    return arrow ? arrow : strchr(text, ':');
}

Hypothesis *hypothesis_parse(const Session *session, const Snapshot *snapshot, DiscoveryKind kind,
                             const char *text, GError **error)
{
    Sql *sql = &session->workbench->sql;
    const char *separator =
        kind == DISCOVER_KEYS ? text + strlen(text) : find_separator(sql, snapshot, text);
    if (!separator) {
        error_set(error, kind == DISCOVER_DEPENDENCIES
                             ? "a dependency is written like zip:city, or a,b:c."
                             : "an inclusion is written like customer_id:customers.id.");
        return NULL;
    }
    g_autofree char *left = g_strndup(text, (gsize)(separator - text));
    const char *right = separator + (*separator == '-') + (*separator != '\0');
    g_autoptr(Hypothesis) hypothesis = g_new0(Hypothesis, 1);
    hypothesis->kind = kind;
    g_autoptr(GPtrArray) snapshots = snapshots_new();
    g_ptr_array_add(snapshots, snapshot_copy(snapshot));
    if (parse_sides(hypothesis, session, snapshots, left, right, error))
        hypothesis->cache = table_cache_new(session, snapshots, 1, error);
    return hypothesis->cache ? g_steal_pointer(&hypothesis) : NULL;
}

void hypothesis_free(Hypothesis *hypothesis)
{
    g_clear_pointer(&hypothesis->cache, table_cache_free);
    g_free(hypothesis->columns);
    g_free(hypothesis->others);
    g_free(hypothesis);
}

static bool load_columns(const Hypothesis *hypothesis, GError **error)
{
    LoadedTable *table = hypothesis->cache->tables[0].loaded;
    LoadedTable *other = hypothesis->cache->tables[hypothesis->cache->count - 1].loaded;
    loaded_table_want(table, hypothesis->columns);
    if (hypothesis->others)
        loaded_table_want(other, hypothesis->others);
    return loaded_table_load(table, NULL, error) && loaded_table_load(other, NULL, error);
}

static void test_constraint(const Hypothesis *hypothesis, const DiscoveryWriter *writer)
{
    const LoadedTable *table = hypothesis->cache->tables[0].loaded;
    g_autofree Codes *columns = table_codes(table);
    g_autofree Constraint *constraint =
        search_test(&(CodedTable){columns, table->column_count, table->snapshot->row_count},
                    hypothesis->columns->columns, hypothesis->columns->count,
                    hypothesis->others ? (int)hypothesis->others->columns[0] : NO_DEPENDENT,
                    table->session->budget);
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(RankedConstraint));
    g_array_append_vals(ranked, &(RankedConstraint){.constraint = constraint}, 1);
    (hypothesis->others ? discoveries_store_dependencies : discoveries_store_keys)(writer, ranked);
}

Workbench *hypothesis_test(const Hypothesis *hypothesis, GError **error)
{
    TableCache *cache = hypothesis->cache;
    Workbench *source = cache->session->workbench;
    DiscoveryWriter writer = table_cache_writer(cache->tables);
    g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, writer.snapshot_id);
    g_autoptr(Workbench) scratch = workbench_open_scratch(source->budget, source->path, error);
    if (!scratch || !copy_snapshots(scratch, source, id, COPY_SHAPE, error) ||
        !load_columns(hypothesis, error))
        return NULL;
    writer.sql = &scratch->sql;
    discoveries_forget(writer.sql, writer.snapshot_id);
    if (hypothesis->kind != DISCOVER_INCLUSIONS)
        test_constraint(hypothesis, &writer);
    else if (!table_cache_test_inclusion(cache, hypothesis->columns, hypothesis->others, writer.sql,
                                         error))
        return NULL;
    return sql_check(writer.sql, error) ? g_steal_pointer(&scratch) : NULL;
}
