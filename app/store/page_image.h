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

typedef struct PageImage PageImage;

PageImage *page_image_new(void);

/* Frees the memory of its pages, which it otherwise keeps for the next rows. */
void page_image_shrink(PageImage *page_image);

void page_image_free(PageImage *page_image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PageImage, page_image_free)

/* Replaces the contents. There must be at least one row. */
void page_image_pack(PageImage *page_image, const Cell *const *columns, guint column_count,
                     gsize row_count);

/* A page from PARCEL_ROOT_PAGE on, or NULL if there is none of that number. */
const guint8 *page_image_page(const PageImage *page_image, guint64 number);

/* How many pages a scan of the table reads. */
guint page_image_page_count(const PageImage *page_image);

/* Page 1, which all parcels of a width share: the file header, and a table named "parcel". */
guint8 *page_image_first_page(guint column_count);
