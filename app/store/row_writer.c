/* Parcels are attached as a read-only database, through a VFS that serves the current one's pages.
 * SQLite takes that file to be unchanging, so its cache is emptied before each parcel, and the copy
 * counts only if every page was then fetched afresh. */
#include "row_writer.h"

struct RowWriter {
    sqlite3_vfs vfs;
    Sql *sql;
    char *insert;
    guint8 *first_page;
    const PageImage *page_image;
    guint pages_served;
};

typedef struct {
    sqlite3_file file;
    RowWriter *writer;
} ParcelFile;

static int file_read(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset)
{
    RowWriter *writer = ((ParcelFile *)file)->writer;
    guint64 number = (guint64)offset / PARCEL_PAGE_SIZE + 1;
    const guint8 *page = writer->first_page;
    if (number > 1) {
        page = writer->page_image ? page_image_page(writer->page_image, number) : NULL;
        writer->pages_served++;
    }
    if (!page || offset % PARCEL_PAGE_SIZE + size > PARCEL_PAGE_SIZE)
        return SQLITE_IOERR_READ;
    memcpy(buffer, page + offset % PARCEL_PAGE_SIZE, (gsize)size);
    return SQLITE_OK;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size)
{
    (void)file;
    *size = (sqlite3_int64)PARCEL_LAST_PAGE * PARCEL_PAGE_SIZE;
    return SQLITE_OK;
}

static int file_close(sqlite3_file *file)
{
    (void)file;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

/* An immutable file is never locked, journalled or written, so those methods can be left out. */
static int file_traits(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

static int vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = file_close,
        .xRead = file_read,
        .xFileSize = file_size,
        .xFileControl = file_control,
        .xDeviceCharacteristics = file_traits,
    };
    (void)name;
    *(ParcelFile *)file = (ParcelFile){{&methods}, (RowWriter *)vfs};
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

RowWriter *row_writer_new(Sql *sql, const char *table, guint column_count)
{
    RowWriter *writer = g_new(RowWriter, 1);
    *writer = (RowWriter){
        .vfs = *sqlite3_vfs_find(NULL),
        .sql = sql,
        .insert = g_strdup_printf("INSERT INTO main.%s SELECT * FROM assay_parcel.parcel", table),
        .first_page = page_image_first_page(column_count),
    };
    writer->vfs.zName = g_strdup_printf("parcel-%p", (void *)writer);
    writer->vfs.szOsFile = sizeof(ParcelFile);
    writer->vfs.xOpen = vfs_open;
    sql_note(sql, sqlite3_vfs_register(&writer->vfs, false));
    sql_script(
        sql,
        "ATTACH 'file:/assay-parcel?mode=ro&vfs=%s' AS assay_parcel; PRAGMA assay_parcel.cache_size = 4",
        writer->vfs.zName);
    return writer;
}

void row_writer_free(RowWriter *writer)
{
    sqlite3_exec(writer->sql->db, "DETACH assay_parcel", NULL, NULL, NULL);
    g_assert(!sqlite3_db_filename(writer->sql->db, "assay_parcel"));
    sqlite3_vfs_unregister(&writer->vfs);
    g_free((char *)writer->vfs.zName);
    g_free(writer->insert);
    g_free(writer->first_page);
    g_free(writer);
}

void row_writer_append(RowWriter *writer, const PageImage *page_image, gsize row_count)
{
    Sql *sql = writer->sql;
    writer->page_image = page_image;
    /* This empties the workbench's cache too, which the many loads of one parcel are spared. */
    if (writer->pages_served)
        sqlite3_db_release_memory(sql->db);
    writer->pages_served = 0;
    sql_run(sql, writer->insert, NULL);
    if (!sql->error && (writer->pages_served != page_image_page_count(page_image) ||
                        (gsize)sqlite3_changes64(sql->db) != row_count))
        error_set(&sql->error, "SQLite %s did not copy the rows as expected.",
                  sqlite3_libversion());
    writer->page_image = NULL;
}
