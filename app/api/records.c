#include "records.h"

enum {
    ROWS_BETWEEN_PAUSES = 1000
};

void records_begin(const AssayRecordListener *listener, const char *const *names)
{
    if (listener && listener->on_columns)
        listener->on_columns(listener->context, names);
}

bool records_add(const AssayRecordListener *listener, const RecordField *row)
{
    return listener && listener->on_row && listener->on_row(listener->context, row);
}

void records_end(const AssayRecordListener *listener)
{
    if (listener && listener->on_end)
        listener->on_end(listener->context);
}

bool records_send_cursor(const AssayRecordListener *listener, Cursor *cursor, guint64 limit,
                         GError **error)
{
    GError *failure = NULL;
    bool has_row = cursor_next(cursor, &failure);
    if (!failure) {
        g_autoptr(RowFormatter) formatter = row_formatter_new(
            cursor->column_count, cursor->row_number_query ? NULL : cursor->query);
        records_begin(listener, (const char *const *)cursor->names);
        for (guint64 sent = 0; has_row && sent < limit; has_row = cursor_next(cursor, &failure)) {
            if (!records_add(listener, row_formatter_format(formatter, cursor->values)))
                break;
            if (++sent % ROWS_BETWEEN_PAUSES == 0 && listener->on_unlocked &&
                !cursor_holds_lock(cursor))
                listener->on_unlocked(listener->context);
        }
        records_end(listener);
    }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

void assay_rows_send(const AssayRows *rows, const AssayRecordListener *listener)
{
    g_autoptr(RowFormatter) formatter = row_formatter_new(rows->column_count, NULL);
    sqlite3_value *const *values = (sqlite3_value *const *)rows->values->pdata;
    records_begin(listener, (const char *const *)rows->names);
    for (gsize i = 0; i < rows->count; i++)
        if (!records_add(listener,
                         row_formatter_format(formatter, values + i * rows->column_count)))
            break;
    records_end(listener);
}
