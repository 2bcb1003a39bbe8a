#include "row_scan.h"

#include "base/parallel.h"

typedef struct {
    const Progress *progress;
    const RowSet *const *rows;
    RowVisit visit;
    void *context;
    Source *sources[SIDE_COUNT];
    GError *errors[SIDE_COUNT];
    const CancelToken *cancel;
} Scan;

static void scan_side(void *context, gsize side)
{
    Scan *scan = context;
    Source *source = scan->sources[side];
    const RowSet *rows = scan->rows[side];
    g_autoptr(Batch) batch =
        batch_new(source->column_count, batch_suitable_rows(source->column_count));
    g_autofree guint32 *numbers = g_new(guint32, batch->capacity);
    for (gsize next = 0; !source->is_drained; batch_reset(batch)) {
        if (!cancel_check(scan->cancel, &scan->errors[side]) ||
            !source->methods->read(source, batch, &scan->errors[side]))
            return;
        for (gsize i = 0; i < batch->row_count; next = numbers[i++] + 1)
            numbers[i] = (guint32)(rows ? row_set_next(rows, next) : next);
        scan->visit(scan->context, (int)side, batch, numbers);
        if (side == SIDE_OLD)
            scan->progress->report(scan->progress->context,
                                   (Advance){"comparing", source->fraction_read, next});
    }
}

bool row_scan(const RowDiff *diff, const RowSet *const rows[SIDE_COUNT], RowVisit visit,
              void *context, GError **error)
{
    g_autoptr(Source) old = diff->open(diff->tables, SIDE_OLD, rows[SIDE_OLD], error);
    g_autoptr(Source) new = old ? diff->open(diff->tables, SIDE_NEW, rows[SIDE_NEW], error) : NULL;
    if (!new)
        return false;
    Scan scan = {
        diff->progress, rows, visit, context, {old, new}, {0}, .cancel = diff->budget->cancel};
    parallel_for(diff->threads, SIDE_COUNT, scan_side, &scan);
    for (int side = 0; side < SIDE_COUNT; side++)
        if (scan.errors[side])
            g_propagate_error(side && scan.errors[SIDE_OLD] ? NULL : error, scan.errors[side]);
    return !scan.errors[SIDE_OLD] && !scan.errors[SIDE_NEW];
}
