/* Logs that are tables with named columns: PowerShell's exports, sysssislog, and SSISDB's views. */
#pragma once

#include "event_log.h"

#define NOT_A_LOG                                                                                  \
    "is not a log that assay knows.\n"                                                             \
    "  It reads exports from Event Viewer and PowerShell, SSIS text logs, sysssislog, and\n"       \
    "  SSISDB's executable_statistics with execution_id, execution_path, start_time and end_time."

typedef struct LogTableKind LogTableKind;

typedef struct {
    const LogTableKind *kind;
    int indexes[FIELD_COUNT]; /* of each field's column, or -1 */
} LogColumns;

/* Whether these column names are those of a log. If so, it fills `columns`. */
bool log_columns_find(LogColumns *columns, const Cell *names, guint count);

/* Sets the log's layout and record order. */
void log_columns_begin(const LogColumns *columns, EventLog *log);

/* Adds a row whose cells lie `stride` apart. The caller sets the line and the raw text of `entry`.
 */
void log_columns_add(const LogColumns *columns, EventLog *log, LogEntry *entry, const Cell *cells,
                     gsize stride);

/* Reads a whole table. Its rows are numbered as if each were a line under a header. `refusal` is
 * the error message if the table is not a log. */
bool log_read_table(EventLog *log, Source *source, const char *refusal, GError **error);
