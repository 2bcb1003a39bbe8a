#include "table_cache.h"

#include "outlines.h"

#define MOST_KEPT_BYTES ((gsize)1 << 30)

Shelf *shelf_new(const Session *session, const GPtrArray *snapshots, double strength,
                 GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Shelf) shelf = g_malloc0(sizeof *shelf + sizeof(Shelved) * snapshots->len);
    shelf->session = session;
    while (shelf->count < snapshots->len) {
        const Snapshot *snapshot = snapshots->pdata[shelf->count];
        Frame *frame =
            snapshot_check_whole(snapshot, error) ? frame_new(session, snapshot->id, error) : NULL;
        if (!frame)
            return NULL;
        shelf->tables[shelf->count++] =
            (Shelved){frame, outline_load(sql, frame->snapshot, frame->comparison, strength)};
    }
    return sql_check(sql, error) ? g_steal_pointer(&shelf) : NULL;
}

void shelf_free(Shelf *shelf)
{
    for (guint i = 0; i < shelf->count; i++) {
        frame_free(shelf->tables[i].frame);
        outline_free(shelf->tables[i].outline);
    }
    g_free(shelf);
}

static bool is_crowded(const Budget *budget)
{
    return budget->used + budget->in_files > MIN(budget->limit / 4, MOST_KEPT_BYTES);
}

bool shelf_load(Shelf *shelf, const Shelved *table, const ColumnList *columns, GError **error)
{
    Frame *frame = table->frame;
    bool is_loaded = true;
    for (guint i = 0; i < (columns ? columns->count : frame->column_count); i++) {
        guint column = columns ? columns->columns[i] : i;
        frame->is_wanted[column] = true;
        is_loaded &= frame->dictionaries[column] != NULL;
    }
    for (guint i = 0; !is_loaded && i < shelf->count && is_crowded(shelf->session->budget); i++)
        if (shelf->tables[i].frame != frame)
            frame_unload(shelf->tables[i].frame);
    return is_loaded || frame_load(frame, NULL, error);
}
