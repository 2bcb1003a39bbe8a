/* The descriptor is shared with other programs, so it cannot be made non-blocking. Instead, poll
 * says when there is room, and a write of up to PIPE_BUF bytes then returns at once. */
#include "backlog.h"

#include "error.h"
#include "temp_file.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A reader that is only a little slower than the command is waited for, but no longer than this
     * in total. */
    PATIENCE_MICROSECONDS = 100000,
    INTERRUPTED_MICROSECONDS = 1000000,
    POLL_MILLISECONDS = 20,
};

#define FOREVER G_MAXINT64

struct Backlog {
    int file;
    GMutex lock;        /* progress is reported from any thread */
    TempFile temp_file; /* the output that is waiting */
    gsize sent;         /* how much of the spool the reader has taken */
    gint64 patience;    /* the microseconds that writes may still wait */
    int failure;        /* the errno of a failed write; or 0 */
};

Backlog *backlog_new(int file, const Budget *budget)
{
    struct stat status;
    if (fstat(file, &status) != 0 || S_ISREG(status.st_mode))
        return NULL;
    Backlog *backlog = g_new(Backlog, 1);
    *backlog = (Backlog){file, .temp_file.budget = budget, .patience = PATIENCE_MICROSECONDS};
    g_mutex_init(&backlog->lock);
    return backlog;
}

void backlog_free(Backlog *backlog)
{
    temp_file_clear(&backlog->temp_file);
    g_mutex_clear(&backlog->lock);
    g_free(backlog);
}

/* Subtracts the time that it waited from `patience`. Returns false once that is used up. */
static bool wait_for_room(const Backlog *backlog, gint64 *patience)
{
    GPollFD output = {.fd = backlog->file, .events = G_IO_OUT};
    for (int timeout = 0;; timeout = POLL_MILLISECONDS) {
        if (cancel_is_requested(backlog->temp_file.budget->cancel))
            *patience = MIN(*patience, INTERRUPTED_MICROSECONDS);
        gint64 start = timeout ? g_get_monotonic_time() : 0;
        bool has_room = g_poll(&output, 1, timeout) > 0;
        *patience -= timeout ? g_get_monotonic_time() - start : 0;
        if (has_room || *patience <= 0)
            return has_room;
    }
}

/* Returns how many of the bytes the reader took. */
static gsize send_bytes(Backlog *backlog, const char *data, gsize size, gint64 *patience)
{
    gsize done = 0;
    while (done < size && !backlog->failure && wait_for_room(backlog, patience)) {
        gssize count = write(backlog->file, data + done, MIN(size - done, PIPE_BUF));
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            backlog->failure = errno;
        done += (gsize)MAX(count, 0);
    }
    return done;
}

/* Returns whether the spool is empty now. */
static bool send_pending(Backlog *backlog, gint64 *patience)
{
    while (backlog->sent < backlog->temp_file.size) {
        char piece[PIPE_BUF];
        gsize size = MIN(sizeof piece, backlog->temp_file.size - backlog->sent);
        if (backlog->failure || !wait_for_room(backlog, patience))
            return false;
        if (!temp_file_read(&backlog->temp_file, backlog->sent, piece, size))
            backlog->failure = EIO;
        backlog->sent += send_bytes(backlog, piece, size, patience);
    }
    temp_file_clear(&backlog->temp_file);
    backlog->sent = 0;
    return true;
}

static ssize_t write_stream(void *cookie, const char *data, size_t size)
{
    Backlog *backlog = cookie;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backlog->lock);
    gsize done = send_pending(backlog, &backlog->patience)
                     ? send_bytes(backlog, data, size, &backlog->patience)
                     : 0;
    if (backlog->failure) {
        errno = backlog->failure;
        return 0;
    }
    if (done == size || temp_file_append(&backlog->temp_file, data + done, size - done))
        return (ssize_t)size;
    return 0;
}

FILE *backlog_open_stream(Backlog *backlog)
{
    return fopencookie(backlog, "w", (cookie_io_functions_t){.write = write_stream});
}

bool backlog_drain(Backlog *backlog)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backlog->lock);
    if (!send_pending(backlog, &(gint64){FOREVER}) && !backlog->failure)
        backlog->failure = EINTR;
    errno = backlog->failure ? backlog->failure : errno;
    return !backlog->failure;
}
