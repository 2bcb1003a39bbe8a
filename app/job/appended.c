/* An appended snapshot's digest is the hexadecimal digests of its files, one after another,
 * followed by the text of its `where`. So a file is known if its digest is a part of such a digest.
 */
#include "appended.h"

/* Lists the digests of the snapshots since the last full load that had this step's `where`, with
 * spaces between them. A dropped snapshot counts too, if a later one still has its rows. */
static GString *list_digests(Sql *sql, const Snapshot *latest, const Step *step)
{
    GString *digests = g_string_new(NULL);
    g_autoptr(Rows) found = sql_rows(
        sql,
        "SELECT group_concat(json_quote(digest) || coalesce(absorbed, ''), '') AS quoted,"
        " substr(json_quote(coalesce(?3, '')), 2) AS ending FROM assay_snapshot"
        " WHERE dataset_id = ?1 AND " SNAPSHOT_LINEAGE " = (SELECT " SNAPSHOT_LINEAGE
        " FROM assay_snapshot WHERE id = ?2)"
        " AND id >= (SELECT coalesce(max(id), 0) FROM assay_snapshot WHERE dataset_id = ?1 AND lineage ISNULL)",
        SQL_VALUES(sql_int(latest->dataset_id), sql_int(latest->id), sql_text(step->load.where)));
    if (!found->count)
        return digests;
    const char *ending = row_text((Row){found, 0}, "ending").bytes;
    const char *quoted = row_text((Row){found, 0}, "quoted").bytes;
    for (const char *quote = strchr(quoted, '"'); quote; quote = strchr(quote + 1, '"')) {
        /* A condition may begin with a hexadecimal digit too, but digests come in 16 digits. */
        const gsize word = 16;
        gsize length = strspn(quote + 1, "0123456789abcdef") / word * word;
        if (length && strncmp(quote + 1 + length, ending, strlen(ending)) == 0)
            g_string_append_printf(digests, "%.*s ", (int)length, quote + 1);
    }
    return digests;
}

bool appended_has(Sql *sql, const Snapshot *latest, const Step *step, const char *digest)
{
    g_autoptr(GString) known = list_digests(sql, latest, step);
    return digest && *digest && strstr(known->str, digest);
}

void appended_skip_files(const Session *session, const Snapshot *latest, const Step *step,
                         const ReadOptions *reading, GPtrArray *files)
{
    g_autoptr(GString) known =
        latest ? list_digests(&session->workbench->sql, latest, step) : g_string_new(NULL);
    guint skipped = 0;
    for (guint i = 0; i < files->len && files->len > 1;) {
        g_autofree char *digest = input_table_digest(files->pdata[i], reading);
        input_table_release_shared((InputTable *const *)files->pdata, files->len, i);
        if (digest && strstr(known->str, digest)) {
            g_ptr_array_remove_index(files, i);
            skipped++;
        } else {
            g_string_append_printf(known, "%s ", digest ? digest : "");
            i++;
        }
    }
    if (skipped)
        session_notice(session, "%s: skipped %s file%s whose rows it has already.", step->name,
                       COUNT_TEXT(skipped), plural(skipped));
}
