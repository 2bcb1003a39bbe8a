#include "temp_file.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

bool spool_give_up(int cause)
{
    interrupt_with("this needs more memory than --memory allows, and a temporary file in %s could "
                   "not take the rest: %s.\n"
                   "  Name a folder with more room with --temp-dir, or raise --memory.",
                   g_get_tmp_dir(), g_strerror(cause));
    return false;
}

static bool open_once(Spool *spool)
{
    if (spool->is_open)
        return true;
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "assay-XXXXXX", NULL);
    spool->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    spool->is_open = spool->file >= 0;
    return (spool->is_open && g_unlink(path) == 0) || spool_give_up(errno);
}

/* The system cannot read what lies in a closed chunk of the pager's, so that goes by a copy. */
static gssize write_some(const Spool *spool, const char *data, gsize size)
{
    gssize written = pwrite(spool->file, data, size, (off_t)spool->size);
    if (written >= 0 || errno != EFAULT)
        return written;
    char copy[64 << 10];
    size = MIN(size, sizeof copy);
    return pwrite(spool->file, memcpy(copy, data, size), size, (off_t)spool->size);
}

bool spool_append(Spool *spool, const void *data, gsize size)
{
    if (!open_once(spool))
        return false;
    for (gsize done = 0; done < size;) {
        gssize written = write_some(spool, (const char *)data + done, size - done);
        if (written < 0)
            return spool_give_up(errno);
        done += (gsize)written;
        spool->size += (gsize)written;
    }
    return true;
}

/* Written, and in small pieces: the system would otherwise cache them in blocks of megabytes, and
 * go through a whole block for each page of it that a mapping changes. */
bool spool_extend(Spool *spool, gsize size)
{
    static char zeros[64 << 10];
    for (gsize done = 0; done < size; done += sizeof zeros)
        if (!spool_append(spool, zeros, MIN(sizeof zeros, size - done)))
            return false;
    return true;
}

bool spool_overwrite(const Spool *spool, gsize offset, const void *data, gsize size)
{
    gssize count = pwrite(spool->file, data, size, (off_t)offset);
    return count == (gssize)size || spool_give_up(count < 0 ? errno : ENOSPC);
}

bool spool_read(const Spool *spool, gsize offset, void *data, gsize size)
{
    gssize count = pread(spool->file, data, size, (off_t)offset);
    return count == (gssize)size || spool_give_up(count < 0 ? errno : EIO);
}

void spool_clear(Spool *spool)
{
    if (spool->is_open)
        g_close(spool->file, NULL);
    *spool = (Spool){0};
}
