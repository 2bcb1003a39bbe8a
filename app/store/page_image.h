/* A batch of rows, packed as the pages of a small SQLite table.
 *
 * Most of what an INSERT costs is building its records, a cell at a time, on the one thread that
 * may write. But between two tables with the same columns, SQLite copies finished records. So any
 * thread packs a parcel, and the writer has SQLite copy from it. SQLite only ever reads a parcel:
 * every byte of the workbench is still its own work. */
#pragma once

#include "base/cell.h"

enum {
    PARCEL_PAGE_SIZE = 65536,
    PARCEL_ROOT_PAGE = 2,
    PARCEL_LAST_PAGE = 16000, /* short of the page at 1 GB that SQLite keeps for locks */
};

typedef struct Parcel Parcel;

Parcel *parcel_new(void);

/* Frees the memory of its pages, which it otherwise keeps for the next rows. */
void parcel_shrink(Parcel *parcel);

void parcel_free(Parcel *parcel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parcel, parcel_free)

/* Replaces the contents. There must be at least one row. */
void parcel_pack(Parcel *parcel, const Cell *const *columns, guint column_count, gsize row_count);

/* A page from PARCEL_ROOT_PAGE on, or NULL if there is none of that number. */
const guint8 *parcel_page(const Parcel *parcel, guint64 number);

/* How many pages a scan of the table reads. */
guint parcel_page_count(const Parcel *parcel);

/* Page 1, which all parcels of a width share: the file header, and a table named "parcel". */
guint8 *parcel_first_page(guint column_count);
