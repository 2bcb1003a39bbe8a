/* Gives a dataset's statistics over all of its snapshots. */
#include "operation.h"
#include "records.h"
#include "store/dataset_history.h"
#include "values/native.h"

enum {
    FIELD_VERSION,
    FIELD_LABEL,
    FIELD_LOADED_AT,
    FIELD_COLUMN,
    FIELD_STATISTIC,
    FIELD_VALUE,
    FIELD_IS_UNUSUAL,
    FIELD_IS_SAMPLE,
    FIELD_COUNT,
};

static const char *const FIELD_NAMES[] = {"version",     "label",     "loaded_at",
                                          "column_name", "figure",    "value",
                                          "is_unusual",  "is_sample", NULL};

static RecordField text_field(const char *text)
{
    return (RecordField){text ? RECORD_TEXT : RECORD_NULL, text_of(text ? text : "")};
}

static RecordField value_field(char *digits, const HistorySeries *series, guint index)
{
    SqlValue number = sql_number(series->values[index]);
    if (series->has_temporals)
        return text_field(series->texts[index]);
    if (number.type == SQLITE_INTEGER)
        return (RecordField){RECORD_NUMBER, native_format_integer(digits, number.integer)};
    if (number.type == SQLITE_FLOAT)
        return (RecordField){RECORD_NUMBER, text_of(native_format_real(digits, number.real))};
    return text_field(NULL);
}

static bool send_series(const AssayRecordListener *listener, const History *history,
                        const HistorySeries *series)
{
    g_autoptr(RowFormatter) formatter = row_formatter_new(FIELD_COUNT, NULL);
    for (guint i = 0; i < history->snapshots->count; i++) {
        Row snapshot = {history->snapshots, i};
        sqlite3_value *stored[FIELD_COUNT] = {
            [FIELD_VERSION] = row_value(snapshot, "version"),
            [FIELD_LABEL] = row_value(snapshot, "label"),
            [FIELD_LOADED_AT] = row_value(snapshot, "loaded_at"),
            [FIELD_IS_SAMPLE] = row_value(snapshot, "is_sample"),
        };
        RecordField record[FIELD_COUNT];
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        memcpy(record, row_formatter_format(formatter, stored), sizeof record);
        record[FIELD_COLUMN] = text_field(series->column);
        record[FIELD_STATISTIC] = text_field(series->statistic);
        record[FIELD_VALUE] = value_field(digits, series, i);
        record[FIELD_IS_UNUSUAL] =
            (RecordField){RECORD_NUMBER, text_of(series->is_unusual[i] ? "1" : "0")};
        if (!records_add(listener, record))
            return false;
    }
    return true;
}

static bool send_history(AssaySession *session, const AssayHistoryOptions *options,
                         const AssayHistoryListener *listener, GError **error)
{
    Sql *sql = operation_open_workbench(session, false, error);
    g_autoptr(Snapshot) snapshot = sql ? snapshot_find(sql, options->dataset, error) : NULL;
    bool wants_all = options->column;
    g_autoptr(History) history =
        snapshot ? history_load(&session->core, snapshot, options->column, wants_all, error) : NULL;
    if (!history || !listener)
        return history;
    if (listener->on_history)
        listener->on_history(listener->context, snapshot->dataset, history);
    records_begin(listener->records, FIELD_NAMES);
    for (guint i = 0; i < history->series->len; i++)
        if (!send_series(listener->records, history, history->series->pdata[i]))
            break;
    records_end(listener->records);
    return true;
}

AssayVerdict assay_history(AssaySession *session, const AssayHistoryOptions *options,
                           const AssayHistoryListener *listener, GError **error)
{
    return operation_end_with(session, send_history(session, options, listener, error), error);
}
