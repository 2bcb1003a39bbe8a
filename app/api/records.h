/* Sends rows to a caller's AssayRecordListener. The listener, and any callback, may be NULL. */
#pragma once

#include "assay.h"
#include "store/cursor.h"

void records_begin(const AssayRecordListener *listener, const char *const *names);

/* Returns false if the listener wants no more rows. */
bool records_add(const AssayRecordListener *listener, const RecordField *row);

void records_end(const AssayRecordListener *listener);

/* Sends at most `limit` rows. If the first row fails, the listener hears nothing. */
bool records_send_cursor(const AssayRecordListener *listener, Cursor *cursor, guint64 limit,
                         GError **error);
