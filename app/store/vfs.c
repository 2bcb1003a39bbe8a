#include "vfs.h"

#include <glib.h>

typedef struct {
    sqlite3_vfs vfs;   /* first, so that SQLite's pointer to it points to the whole */
    sqlite3_vfs *base; /* the default VFS */
    const char *temp_folder;
    const sqlite3_io_methods *methods;
    void *context;
} Vfs;

typedef struct {
    sqlite3_file file;
    void *context;
} VirtualFile;

static int open_file(sqlite3_vfs *own, const char *name, sqlite3_file *file, int flags,
                     int *granted)
{
    const Vfs *vfs = (const Vfs *)own;
    sqlite3_vfs *base = vfs->base;
    if (vfs->methods && flags & SQLITE_OPEN_MAIN_DB) {
        *(VirtualFile *)file = (VirtualFile){{vfs->methods}, vfs->context};
        if (granted)
            *granted = flags;
        return SQLITE_OK;
    }
    /* SQLite asks for a temporary file by giving no name. The flags then say that the file must be
     * new, and must be deleted when it is closed. */
    if (name || !vfs->temp_folder)
        return base->xOpen(base, name, file, flags, granted);
    /* The name must last as long as the file, so it is kept behind the base VFS's file object. */
    char *path = (char *)file + base->szOsFile;
    guint64 number = 0;
    sqlite3_randomness(sizeof number, &number);
    int length = g_snprintf(path, (gulong)base->mxPathname, "%s/assay-%" G_GINT64_MODIFIER "x",
                            vfs->temp_folder, number);
    if (length < base->mxPathname && base->xOpen(base, path, file, flags, granted) == SQLITE_OK)
        return SQLITE_OK;
    /* If the folder cannot be used, SQLite looks for another, as it does for its own setting. */
    return base->xOpen(base, NULL, file, flags, granted);
}

sqlite3_vfs *vfs_new(const char *temp_folder, const sqlite3_io_methods *methods, void *context)
{
    sqlite3_vfs *base = sqlite3_vfs_find(NULL);
    Vfs *vfs = g_new(Vfs, 1);
    *vfs = (Vfs){*base, base, temp_folder, methods, context};
    vfs->vfs.zName = g_strdup_printf("assay-%p", (void *)vfs);
    vfs->vfs.szOsFile += base->mxPathname;
    vfs->vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs->vfs, 0);
    return &vfs->vfs;
}

void vfs_free(sqlite3_vfs *vfs)
{
    sqlite3_vfs_unregister(vfs);
    g_free((char *)vfs->zName);
    g_free(vfs);
}

void *vfs_context(sqlite3_file *file)
{
    return ((VirtualFile *)file)->context;
}

int vfs_return_zero(sqlite3_file *file G_GNUC_UNUSED)
{
    return 0;
}

int vfs_ignore_control(sqlite3_file *file G_GNUC_UNUSED, int operation G_GNUC_UNUSED,
                       void *argument G_GNUC_UNUSED)
{
    return SQLITE_NOTFOUND;
}
