#include "masked_copy.h"

#include "mask_functions.h"
#include "store/query.h"

static bool copy_masked(MaskedCopy *masked_copy, CopyRequest request, GError **error)
{
    request.is_masked = true;
    mask_functions_register(&masked_copy->copy->sql, masked_copy->mask);
    bool ok = copy_results(masked_copy->copy, masked_copy->session->workbench, &request, error);
    mask_functions_register(&masked_copy->copy->sql, NULL);
    return ok;
}

static void note_unlisted(MaskedCopy *masked_copy, const char *listed_ids)
{
    g_autofree char *query =
        g_strdup_printf("SELECT id FROM assay_snapshot WHERE id NOT IN (%s)", listed_ids);
    g_autoptr(Rows) snapshots = sql_rows(&masked_copy->copy->sql, query, NULL);
    for (guint i = 0; i < snapshots->count; i++)
        g_hash_table_add(masked_copy->unlisted,
                         GSIZE_TO_POINTER(row_integer((Row){snapshots, i}, "id")));
}

/* The mask and the copy must see the same data, so one read transaction spans both. */
static bool fill(MaskedCopy *masked_copy, const MaskedCopyRequest *request, GError **error)
{
    Workbench *source = masked_copy->session->workbench;
    CopyRequest copy = request->copy;
    workbench_begin_reading(source);
    /* A copy with rows has every value anyway, so nothing in it is masked. */
    masked_copy->mask =
        mask_new(masked_copy->session, request->shows_personal || copy.level == COPY_ROWS);
    mask_read_snapshots(masked_copy->mask, copy.snapshot_ids);
    bool needs_rows = !masked_copy->mask->shows_personal && copy.level == COPY_VALUES;
    bool ok = (!needs_rows || mask_examine_rows(masked_copy->mask, request->output_ids, error)) &&
              copy_masked(masked_copy, copy, error);
    if (ok && request->may_add_lists)
        note_unlisted(masked_copy, copy.listed_ids);
    return workbench_end(source, ok, error);
}

MaskedCopy *masked_copy_open(const Session *session, Workbench *target,
                             const MaskedCopyRequest *request, GError **error)
{
    g_autoptr(MaskedCopy) masked_copy = g_new(MaskedCopy, 1);
    *masked_copy = (MaskedCopy){session, target, .level = request->copy.level,
                                .keeps_answers = request->copy.keeps_answers,
                                .unlisted = g_hash_table_new(NULL, NULL)};
    return fill(masked_copy, request, error) ? g_steal_pointer(&masked_copy) : NULL;
}

void masked_copy_close(MaskedCopy *masked_copy)
{
    g_clear_pointer(&masked_copy->mask, mask_free);
    workbench_close(masked_copy->copy);
    g_hash_table_unref(masked_copy->unlisted);
    g_free(masked_copy);
}

bool masked_copy_add_lists(MaskedCopy *masked_copy, GError **error)
{
    if (!g_hash_table_size(masked_copy->unlisted))
        return true;
    g_autoptr(GString) ids = g_string_new("0");
    GHashTableIter snapshots;
    g_hash_table_iter_init(&snapshots, masked_copy->unlisted);
    for (void *id = NULL; g_hash_table_iter_next(&snapshots, &id, NULL);)
        g_string_append_printf(ids, ",%" G_GSIZE_FORMAT, GPOINTER_TO_SIZE(id));
    g_hash_table_remove_all(masked_copy->unlisted);
    Workbench *source = masked_copy->session->workbench;
    CopyRequest request = {ids->str, masked_copy->level, .is_for_script = true, .adds_lists = true};
    workbench_begin_reading(source);
    return workbench_end(source, copy_masked(masked_copy, request, error), error);
}

static bool add_snapshot(MaskedCopy *masked_copy, QueryReads *reads, const char *id, GError **error)
{
    Workbench *source = masked_copy->session->workbench;
    guint64 number = g_ascii_strtoull(id, NULL, 10);
    g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, number);
    workbench_begin_reading(source);
    if (!workbench_end(source, mask_examine_rows(masked_copy->mask, digits, error), error))
        return false;
    const MaskSnapshot *snapshot = mask_snapshot(masked_copy->mask, number);
    if (!snapshot || mask_hides_in(masked_copy->mask, snapshot->dataset))
        reads->hidden = snapshot ? snapshot->dataset->name : "a new snapshot";
    g_array_append_val(reads->snapshot_ids, number);
    return true;
}

bool masked_copy_inspect_query(MaskedCopy *masked_copy, const char *query, QueryReads *reads,
                               GError **error)
{
    Sql *sql = &masked_copy->session->workbench->sql;
    *reads = (QueryReads){.snapshot_ids = g_array_new(false, false, sizeof(guint64))};
    g_autoptr(Query) prepared = query_new(sql, query, error);
    if (!prepared)
        return false;
    GHashTableIter names;
    g_hash_table_iter_init(&names, prepared->tables_read);
    for (void *name = NULL; g_hash_table_iter_next(&names, &name, NULL);) {
        Text rest = text_of(name);
        if (text_take(&rest, "assay_rows_") || text_take(&rest, "assay_lookups_")) {
            if (!add_snapshot(masked_copy, reads, rest.bytes, error))
                return false;
        } else {
            reads->reads_lists |= copy_is_list(name);
            reads->reads_more |= !g_str_has_prefix(name, "json_");
        }
    }
    return sql_check(sql, error);
}

void query_reads_clear(QueryReads *reads)
{
    g_clear_pointer(&reads->snapshot_ids, g_array_unref);
}
