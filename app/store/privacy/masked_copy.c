#include "masked_copy.h"

#include "mask_functions.h"
#include "store/query.h"

static bool copy_masked(MaskedCopy *gate, CopyRequest request, GError **error)
{
    request.is_masked = true;
    mask_functions_register(&gate->copy->sql, gate->mask);
    bool ok = copy_results(gate->copy, gate->session->workbench, &request, error);
    mask_functions_register(&gate->copy->sql, NULL);
    return ok;
}

static void note_unlisted(MaskedCopy *gate, const char *listed_ids)
{
    g_autofree char *query =
        g_strdup_printf("SELECT id FROM assay_snapshot WHERE id NOT IN (%s)", listed_ids);
    g_autoptr(Rows) loads = sql_rows(&gate->copy->sql, query, NULL);
    for (guint i = 0; i < loads->count; i++)
        g_hash_table_add(gate->unlisted, GSIZE_TO_POINTER(row_count((Row){loads, i}, "id")));
}

/* The mask and the copy must see the same moment, so one read transaction spans both. */
static bool fill(MaskedCopy *gate, const MaskedCopyRequest *request, GError **error)
{
    Workbench *source = gate->session->workbench;
    CopyRequest copy = request->copy;
    workbench_begin_reading(source);
    /* Rows are nothing but values, so with them there is nothing left to mask. */
    gate->mask = mask_new(gate->session, request->shows_personal || copy.level == COPY_ROWS);
    mask_read_snapshots(gate->mask, copy.snapshot_ids);
    bool needs_rows = !gate->mask->shows_personal && copy.level == COPY_VALUES;
    bool ok = (!needs_rows || mask_examine_rows(gate->mask, request->output_ids, error)) &&
              copy_masked(gate, copy, error);
    if (ok && request->may_add_lists)
        note_unlisted(gate, copy.listed_ids);
    return workbench_end(source, ok, error);
}

MaskedCopy *masked_copy_open(const Session *session, Workbench *target,
                             const MaskedCopyRequest *request, GError **error)
{
    g_autoptr(MaskedCopy) gate = g_new(MaskedCopy, 1);
    *gate = (MaskedCopy){session, target, .level = request->copy.level,
                         .keeps_answers = request->copy.keeps_answers,
                         .unlisted = g_hash_table_new(NULL, NULL)};
    return fill(gate, request, error) ? g_steal_pointer(&gate) : NULL;
}

void masked_copy_close(MaskedCopy *gate)
{
    g_clear_pointer(&gate->mask, mask_free);
    workbench_close(gate->copy);
    g_hash_table_unref(gate->unlisted);
    g_free(gate);
}

bool masked_copy_add_lists(MaskedCopy *gate, GError **error)
{
    if (!g_hash_table_size(gate->unlisted))
        return true;
    g_autoptr(GString) ids = g_string_new("0");
    GHashTableIter loads;
    g_hash_table_iter_init(&loads, gate->unlisted);
    for (void *id = NULL; g_hash_table_iter_next(&loads, &id, NULL);)
        g_string_append_printf(ids, ",%" G_GSIZE_FORMAT, GPOINTER_TO_SIZE(id));
    g_hash_table_remove_all(gate->unlisted);
    Workbench *source = gate->session->workbench;
    CopyRequest request = {ids->str, gate->level, .is_for_script = true, .adds_lists = true};
    workbench_begin_reading(source);
    return workbench_end(source, copy_masked(gate, request, error), error);
}

static bool add_snapshot(MaskedCopy *gate, QueryReads *reads, const char *id, GError **error)
{
    Workbench *source = gate->session->workbench;
    guint64 number = g_ascii_strtoull(id, NULL, 10);
    g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, number);
    workbench_begin_reading(source);
    if (!workbench_end(source, mask_examine_rows(gate->mask, digits, error), error))
        return false;
    const MaskSnapshot *load = mask_snapshot(gate->mask, number);
    if (!load || mask_hides_in(gate->mask, load->dataset))
        reads->hidden = load ? load->dataset->name : "a new load";
    g_array_append_val(reads->snapshot_ids, number);
    return true;
}

bool masked_copy_inspect_query(MaskedCopy *gate, const char *query, QueryReads *reads,
                               GError **error)
{
    Sql *sql = &gate->session->workbench->sql;
    *reads = (QueryReads){.snapshot_ids = g_array_new(false, false, sizeof(guint64))};
    g_autoptr(Query) prepared = query_new(sql, query, error);
    if (!prepared)
        return false;
    GHashTableIter names;
    g_hash_table_iter_init(&names, prepared->tables_read);
    for (void *name = NULL; g_hash_table_iter_next(&names, &name, NULL);) {
        Text rest = text_of(name);
        if (text_take(&rest, "assay_rows_") || text_take(&rest, "assay_lookups_")) {
            if (!add_snapshot(gate, reads, rest.bytes, error))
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
