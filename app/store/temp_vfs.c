#include "temp_vfs.h"

#include <glib.h>

typedef struct {
    sqlite3_vfs vfs; /* first, so that SQLite's pointer to it points to the whole */
    sqlite3_vfs *base;
    char *folder;
} TempVfs;

/* SQLite asks for a temporary file by giving no name. Its flags then say that the file must be new,
 * and must be deleted when it is closed. */
static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted)
{
    const TempVfs *temp = (const TempVfs *)vfs;
    sqlite3_vfs *base = temp->base;
    if (name)
        return base->xOpen(base, name, file, flags, granted);
    /* The name must last as long as the file, so it is kept behind the base VFS's file object. */
    char *path = (char *)file + base->szOsFile;
    guint64 number = 0;
    sqlite3_randomness(sizeof number, &number);
    int length = g_snprintf(path, (gulong)base->mxPathname, "%s/assay-%" G_GINT64_MODIFIER "x",
                            temp->folder, number);
    if (length < base->mxPathname && base->xOpen(base, path, file, flags, granted) == SQLITE_OK)
        return SQLITE_OK;
    /* If the folder cannot be used, SQLite looks for another, as it does for its own setting. */
    return base->xOpen(base, NULL, file, flags, granted);
}

sqlite3_vfs *temp_vfs_new(const char *folder)
{
    sqlite3_vfs *base = sqlite3_vfs_find(NULL);
    TempVfs *temp = g_new(TempVfs, 1);
    *temp = (TempVfs){*base, base, g_strdup(folder)};
    temp->vfs.zName = g_strdup_printf("temp-%p", (void *)temp);
    temp->vfs.szOsFile += base->mxPathname;
    temp->vfs.xOpen = open_file;
    sqlite3_vfs_register(&temp->vfs, 0);
    return &temp->vfs;
}

void temp_vfs_free(sqlite3_vfs *vfs)
{
    sqlite3_vfs_unregister(vfs);
    g_free((char *)vfs->zName);
    g_free(((TempVfs *)vfs)->folder);
    g_free(vfs);
}
