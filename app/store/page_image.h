/* A batch of rows, packed as the pages of a small SQLite table.
 *
 * Most of the cost of an INSERT is building its records, a cell at a time, on the one thread that
 * may write. But between two tables with the same columns, SQLite copies finished records. So any
 * thread can pack an image, and the writer has SQLite copy from it. SQLite only reads an image, and
 * still writes every byte of the workbench itself. */
#pragma once

#include "base/cell.h"

enum {
    IMAGE_PAGE_SIZE = 65536,
    IMAGE_ROOT_PAGE = 2,
    IMAGE_LAST_PAGE = 16000, /* below the page at 1 GB that SQLite keeps for locks */
};

typedef struct PageImage PageImage;

PageImage *page_image_new(void);

/* Frees the memory of its pages, which it otherwise keeps for the next rows. */
void page_image_shrink(PageImage *image);

void page_image_free(PageImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PageImage, page_image_free)

/* Replaces the contents. There must be at least one row. */
void page_image_pack(PageImage *image, const Cell *const *columns, guint column_count,
                     gsize row_count);

/* Returns a page from IMAGE_ROOT_PAGE on, or NULL if there is none of that number. */
const guint8 *page_image_page(const PageImage *image, guint64 number);

/* How many pages a scan of the table reads. */
guint page_image_page_count(const PageImage *image);

/* Returns page 1, which is the same for all images with this many columns. It holds the file header
 * and the definition of a table named "image". */
guint8 *page_image_first_page(guint column_count);
