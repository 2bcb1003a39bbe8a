#include "temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

static const char *folder_of(const Budget *budget)
{
    return budget->temp_folder ? budget->temp_folder : g_get_tmp_dir();
}

/* Returns the descriptor, or -1 with errno. */
static int create(const Budget *budget, char **path)
{
    *path = g_build_filename(folder_of(budget), "assay-XXXXXX", NULL);
    return g_mkstemp_full(*path, O_RDWR | O_CLOEXEC, 0600);
}

char *temp_file_make_named(const Budget *budget, GError **error)
{
    g_autofree char *path = NULL;
    int file = create(budget, &path);
    if (file < 0) {
        error_set(
            error,
            "a temporary file cannot be made in %s: %s.\n  Name another folder with --temp-dir.",
            folder_of(budget), g_strerror(errno));
        return NULL;
    }
    g_close(file, NULL);
    return g_steal_pointer(&path);
}

bool temp_file_fail(const TempFile *temp_file, int cause)
{
    cancel_fail_step(
        temp_file->budget->cancel,
        "this needs more memory than --memory allows, and a temporary file in %s could "
        "not take the rest: %s.\n"
        "  Name a folder with more room with --temp-dir, or raise --memory.",
        folder_of(temp_file->budget), g_strerror(cause));
    return false;
}

static bool open_once(TempFile *temp_file)
{
    if (temp_file->is_open)
        return true;
    g_autofree char *path = NULL;
    temp_file->file = create(temp_file->budget, &path);
    temp_file->is_open = temp_file->file >= 0;
    return (temp_file->is_open && g_unlink(path) == 0) || temp_file_fail(temp_file, errno);
}

/* The system cannot read what lies in a closed chunk of the pager's, so that goes by a copy. */
static gssize write_some(const TempFile *temp_file, const char *data, gsize size)
{
    gssize written = pwrite(temp_file->file, data, size, (off_t)temp_file->size);
    if (written >= 0 || errno != EFAULT)
        return written;
    char copy[64 << 10];
    size = MIN(size, sizeof copy);
    return pwrite(temp_file->file, memcpy(copy, data, size), size, (off_t)temp_file->size);
}

bool temp_file_append(TempFile *temp_file, const void *data, gsize size)
{
    if (!open_once(temp_file))
        return false;
    for (gsize done = 0; done < size;) {
        gssize written = write_some(temp_file, (const char *)data + done, size - done);
        if (written < 0)
            return temp_file_fail(temp_file, errno);
        done += (gsize)written;
        temp_file->size += (gsize)written;
    }
    return true;
}

/* Written, and in small pieces: the system would otherwise cache them in blocks of megabytes, and
 * go through a whole block for each page of it that a mapping changes. */
bool temp_file_extend(TempFile *temp_file, gsize size)
{
    static char zeros[64 << 10];
    for (gsize done = 0; done < size; done += sizeof zeros)
        if (!temp_file_append(temp_file, zeros, MIN(sizeof zeros, size - done)))
            return false;
    return true;
}

bool temp_file_overwrite(const TempFile *temp_file, gsize offset, const void *data, gsize size)
{
    gssize count = pwrite(temp_file->file, data, size, (off_t)offset);
    return count == (gssize)size || temp_file_fail(temp_file, count < 0 ? errno : ENOSPC);
}

bool temp_file_read(const TempFile *temp_file, gsize offset, void *data, gsize size)
{
    gssize count = pread(temp_file->file, data, size, (off_t)offset);
    return count == (gssize)size || temp_file_fail(temp_file, count < 0 ? errno : EIO);
}

void temp_file_clear(TempFile *temp_file)
{
    if (temp_file->is_open)
        g_close(temp_file->file, NULL);
    *temp_file = (TempFile){.budget = temp_file->budget};
}
