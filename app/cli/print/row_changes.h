/* Hears of differing rows: it keeps a few to show, and may write all of them to a file. */
#pragma once

#include "api/keyed_diff.h"
#include "terminal.h"

/* What the first line of such a file begins with. */
#define CHANGED_ROWS_HEADING "change,old_row,new_row,changed_columns"

typedef struct RowListener RowListener;

/* Fills in the request's last four fields. `file` may be NULL. */
RowListener *row_listener_new(KeyedRequest *request, FILE *file, bool is_raw);
void row_listener_free(RowListener *listener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowListener, row_listener_free)

void row_listener_print(const RowListener *listener, const Terminal *terminal,
                        const KeyedResult *result, const GPtrArray *changes);
