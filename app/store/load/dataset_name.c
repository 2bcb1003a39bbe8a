#include "dataset_name.h"

#include "base/name.h"
#include "file_dates.h"

static bool is_reserved(const char *name)
{
    return g_ascii_strncasecmp(name, "assay_", strlen("assay_")) == 0 ||
           g_ascii_strncasecmp(name, "sqlite_", strlen("sqlite_")) == 0;
}

bool dataset_name_check(const char *dataset, const char *label, GError **error)
{
    gint64 number = 0;
    if (!*dataset || strchr(dataset, '@') || is_reserved(dataset))
        return fail(
            error,
            "\"%s\" cannot name a dataset: @, and names that begin with assay_ or sqlite_, are reserved.\n"
            "  Choose another with --as.",
            dataset);
    if (label && (!*label || g_ascii_string_to_signed(label, 10, G_MININT64, 999, &number, NULL)))
        return fail(error, "--label \"%s\" would be taken for a version. Begin it with a letter.",
                    label);
    return true;
}

bool dataset_name_choose(DatasetName *name, const InputTable *item, const char *as,
                         const char *label, GError **error)
{
    g_autofree char *stem = g_strdup(item->stem);
    g_autofree char *date = file_dates_take(stem);
    *name = (DatasetName){.label = g_strdup(label ? label : date), .is_from_date = date && !as};
    if (as)
        name->dataset = g_strdup(as);
    else
        name->dataset = g_strjoin(".", stem, item->is_one_of_many ? item->member : NULL, NULL);
    return dataset_name_check(name->dataset, name->label, error);
}

void dataset_name_clear(DatasetName *name)
{
    g_free(name->dataset);
    g_free(name->label);
}

/* Returns the URL of the server's table that a dataset was last loaded from, or NULL. */
static char *table_behind(Sql *sql, const char *dataset)
{
    g_autofree char *key = name_key(dataset);
    g_autoptr(Rows) found =
        sql_rows(sql,
                 "SELECT source FROM assay_dataset d JOIN assay_snapshot ON dataset_id = d.id"
                 " WHERE name_key = ? AND table_name NOTNULL ORDER BY version DESC LIMIT 1",
                 SQL_VALUES(sql_text(key)));
    return found->count ? g_strdup(row_string((Row){found, 0}, "source")) : NULL;
}

/* Returns the first of "name", "name_2" and so on that is free, or belongs to this table. */
static char *number_name(Sql *sql, const char *name, const char *url)
{
    for (guint number = 1;; number++) {
        g_autofree char *candidate =
            number > 1 ? g_strdup_printf("%s_%u", name, number) : g_strdup(name);
        g_autofree char *owner = table_behind(sql, candidate);
        if (!owner || g_str_equal(owner, url))
            return g_steal_pointer(&candidate);
    }
}

/* Whether dataset names that begin with `start` and a dot are in use: by this server if
 * `by_this_one` is set, and otherwise by another server. */
static bool is_in_use(Sql *sql, const char *start, const char *server_url, bool by_this_one)
{
    g_autofree char *key = name_key(start);
    return sql_run(
        sql,
        "SELECT (instr(source, ?2 || '/') = 1) = ?3 FROM assay_dataset d CROSS JOIN assay_snapshot ON dataset_id = d.id"
        " WHERE name_key > ?1 || '.' AND name_key < ?1 || '/' AND table_name NOTNULL LIMIT 1",
        SQL_VALUES(sql_text(key), sql_text(server_url), sql_int(by_this_one)));
}

char *dataset_name_for_table(Sql *sql, const Address *address, const char *database,
                             const char *schema, const char *table)
{
    g_autofree char *url = address_url(address, database, schema, table);
    g_autofree char *server_url = address_url(address, NULL, NULL, NULL);
    g_autofree char *server = g_strdelimit(address_server(address), "\\:", '_');
    g_autofree char *plain = g_strdelimit(g_strdup(database), "@/", '_');
    g_autofree char *prefixed = g_strjoin(".", server, plain, NULL);
    bool needs_prefix = is_reserved(plain) || is_in_use(sql, prefixed, server_url, true) ||
                        is_in_use(sql, plain, server_url, false);
    g_autofree char *name = g_strdelimit(
        g_strjoin(".", needs_prefix ? prefixed : plain, schema, table, NULL), "@/", '_');
    return number_name(sql, name, url);
}

/* Counts the dotted parts with which all of these datasets' names begin. */
static guint count_common_parts(Snapshot *const *snapshots, guint count)
{
    guint parts = 0;
    for (const char *dot = count ? snapshots[0]->dataset : ""; (dot = strchr(dot, '.'));
         dot++, parts++)
        for (guint i = 1; i < count; i++)
            if (strncmp(snapshots[i]->dataset, snapshots[0]->dataset,
                        (gsize)(dot + 1 - snapshots[0]->dataset)) != 0)
                return parts;
    return parts;
}

static char *key_without(const Snapshot *snapshot, guint parts)
{
    const char *rest = snapshot->dataset;
    while (parts--)
        rest = strchr(rest, '.') + 1;
    return name_key(rest);
}

static void free_queue(void *queue)
{
    g_queue_free(queue);
}

/* Pairs the snapshots by their names, after dropping so many leading parts on each side. */
static GPtrArray *pair_without(Snapshot *const *snapshots, guint old_count, guint count,
                               const guint parts[2], guint *pair_count)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_queue);
    for (guint i = old_count; i < count; i++) {
        g_autofree char *key = key_without(snapshots[i], parts[1]);
        if (!g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, key), snapshots[i]);
    }
    GPtrArray *partners = g_ptr_array_new();
    for (guint i = 0; i < old_count; i++) {
        g_autofree char *key = key_without(snapshots[i], parts[0]);
        GQueue *queue = g_hash_table_lookup(waiting, key);
        g_ptr_array_add(partners, queue ? g_queue_pop_head(queue) : NULL);
        *pair_count += partners->pdata[i] != NULL;
    }
    return partners;
}

/* Tries every length of prefix on both sides, and keeps the one that gives the most pairs. */
GPtrArray *dataset_name_pair(const GPtrArray *snapshots, guint old_count)
{
    Snapshot *const *all = (Snapshot *const *)snapshots->pdata;
    guint common[2] = {count_common_parts(all, old_count),
                       count_common_parts(all + old_count, snapshots->len - old_count)};
    GPtrArray *best = NULL;
    guint best_count = 0;
    for (guint old = 0; old <= common[0]; old++)
        for (guint new = 0; new <= common[1]; new ++) {
            guint count = 0;
            g_autoptr(GPtrArray) partners =
                pair_without(all, old_count, snapshots->len, (guint[]){old, new}, &count);
            if (!best || count > best_count) {
                g_clear_pointer(&best, g_ptr_array_unref);
                best = g_steal_pointer(&partners);
                best_count = count;
            }
        }
    return best;
}
