/* More of assay.h. */
#pragma once

#include "assay.h"
#include "store/record_writer.h"

/* Receives a result row by row, for results that may be too large to hold. */
typedef struct {
    void *context;
    /* Is called once the first row is there, or is known not to exist. */
    void (*on_columns)(void *context, const char *const *names);
    /* Returns false if it wants no more rows. */
    bool (*on_row)(void *context, const RecordField *row);
    /* Is called now and then while the workbench is not locked, so the caller may wait here. */
    void (*on_unlocked)(void *context);
    /* Follows on_columns in every case, even if a later row fails. */
    void (*on_end)(void *context);
} AssayRecordListener;

/* Hands the rows to a listener, with their values formatted as assay_query formats them. */
void assay_rows_send(const AssayRows *rows, const AssayRecordListener *listener);
