/* The tables of one discovery. Their columns stay in memory for as long as there is room. */
#pragma once

#include "discoveries.h"
#include "loaded_table.h"

typedef struct {
    Frame *frame;
    Outline *outline;
} Shelved;

typedef struct {
    const Session *session;
    guint count;
    Shelved tables[];
} Shelf;

/* `snapshots` must have rows and profiles. */
Shelf *shelf_new(const Session *session, const GPtrArray *snapshots, double strength,
                 GError **error);
void shelf_free(Shelf *shelf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shelf, shelf_free)

/* Loads some columns of a table, or for NULL all, and may unload any other table's to make room. */
bool shelf_load(Shelf *shelf, const Shelved *table, const ColumnList *columns, GError **error);

static inline Ledger shelf_ledger(const Shelved *table)
{
    const Frame *frame = table->frame;
    return (Ledger){&frame->session->workbench->sql, frame->snapshot->id, table->outline,
                    frame->dictionaries};
}
