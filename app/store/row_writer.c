/* A page image is attached as a read-only database, through a VFS that serves the pages of the
 * current image. SQLite believes that this file never changes, so its cache is emptied before each
 * image. The copy is accepted only if SQLite then read every page of the image. */
#include "row_writer.h"

#include "vfs.h"

struct RowWriter {
    sqlite3_vfs *vfs;
    Sql *sql;
    char *insert;
    guint8 *first_page;
    const PageImage *image;
    guint pages_served;
};

static int file_read(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset)
{
    RowWriter *writer = vfs_context(file);
    guint64 number = (guint64)offset / IMAGE_PAGE_SIZE + 1;
    const guint8 *page = writer->first_page;
    if (number > 1) {
        page = writer->image ? page_image_page(writer->image, number) : NULL;
        writer->pages_served++;
    }
    if (!page || offset % IMAGE_PAGE_SIZE + size > IMAGE_PAGE_SIZE)
        return SQLITE_IOERR_READ;
    memcpy(buffer, page + offset % IMAGE_PAGE_SIZE, (gsize)size);
    return SQLITE_OK;
}

static int file_size(sqlite3_file *file G_GNUC_UNUSED, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)IMAGE_LAST_PAGE * IMAGE_PAGE_SIZE;
    return SQLITE_OK;
}

/* An immutable file is never locked, journalled or written, so those methods can be left out. */
static int file_traits(sqlite3_file *file G_GNUC_UNUSED)
{
    return SQLITE_IOCAP_IMMUTABLE;
}

RowWriter *row_writer_new(Sql *sql, const char *table, guint column_count)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = vfs_return_zero,
        .xRead = file_read,
        .xFileSize = file_size,
        .xFileControl = vfs_ignore_control,
        .xDeviceCharacteristics = file_traits,
    };
    RowWriter *writer = g_new(RowWriter, 1);
    *writer = (RowWriter){
        .vfs = vfs_new(NULL, &methods, writer),
        .sql = sql,
        .insert = g_strdup_printf("INSERT INTO main.%s SELECT * FROM assay_image.image", table),
        .first_page = page_image_first_page(column_count),
    };
    sql_script(
        sql,
        "ATTACH 'file:/assay-image?mode=ro&vfs=%s' AS assay_image; PRAGMA assay_image.cache_size = 4",
        writer->vfs->zName);
    return writer;
}

void row_writer_free(RowWriter *writer)
{
    sqlite3_exec(writer->sql->db, "DETACH assay_image", NULL, NULL, NULL);
    g_assert(!sqlite3_db_filename(writer->sql->db, "assay_image"));
    vfs_free(writer->vfs);
    g_free(writer->insert);
    g_free(writer->first_page);
    g_free(writer);
}

void row_writer_append(RowWriter *writer, const PageImage *image, gsize row_count)
{
    Sql *sql = writer->sql;
    writer->image = image;
    /* This empties the workbench's cache too, so it is skipped for a load's first image. */
    if (writer->pages_served)
        sqlite3_db_release_memory(sql->db);
    writer->pages_served = 0;
    sql_run(sql, writer->insert, NULL);
    if (!sql->error && (writer->pages_served != page_image_page_count(image) ||
                        (gsize)sqlite3_changes64(sql->db) != row_count))
        error_set(&sql->error, "SQLite %s did not copy the rows as expected.",
                  sqlite3_libversion());
    writer->image = NULL;
}
