#include "preallocation.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Freeing a table's pages journals some dozens of others, and two in each few thousand. */
enum {
    MIN_BYTES = 1 << 20,
    SHARE_OF_SIZE = 512,
};

bool reserve_keep(int file, gint64 size)
{
#ifdef FALLOC_FL_KEEP_SIZE
    struct stat status;
    if (fstat(file, &status) != 0)
        return true;
    gint64 length = MAX(size - status.st_size, 0) + MIN_BYTES + size / SHARE_OF_SIZE;
    return fallocate(file, FALLOC_FL_KEEP_SIZE, status.st_size, length) == 0 ||
           (errno != ENOSPC && errno != EDQUOT);
#else
    (void)file, (void)size;
    return true;
#endif
}

void reserve_release(int file)
{
    struct stat status;
    /* If this fails, so does the write that needed the room, and that is reported. */
    G_GNUC_UNUSED bool is_released =
        fstat(file, &status) == 0 && ftruncate(file, status.st_size) == 0;
}
