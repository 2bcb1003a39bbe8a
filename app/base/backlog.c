#include "backlog.h"

#include "os.h"
#include "temp_file.h"

#include <errno.h>

enum {
    /* A reader that is only a little slower than the command is waited for, but no longer than this
     * in total. */
    MAX_WAIT_MICROSECONDS = 100000,
    MAX_WAIT_WHEN_CANCELLED = 1000000,
    POLL_MILLISECONDS = 20,
    READ_SIZE = 4096,
};

struct Backlog {
    int output;
    GMutex lock;      /* progress is reported from any thread */
    TempFile pending; /* the output that is waiting */
    gsize sent;       /* how much of `pending` the reader has taken */
    gint64 wait_left; /* the microseconds that writes may still wait */
    int failure;      /* the errno of a failed write, or 0 */
};

Backlog *backlog_new(int output, const Budget *budget)
{
    if (!os_output_can_block(output))
        return NULL;
    Backlog *backlog = g_new(Backlog, 1);
    *backlog = (Backlog){output, .pending.budget = budget, .wait_left = MAX_WAIT_MICROSECONDS};
    g_mutex_init(&backlog->lock);
    return backlog;
}

void backlog_free(Backlog *backlog)
{
    temp_file_clear(&backlog->pending);
    g_mutex_clear(&backlog->lock);
    g_free(backlog);
}

/* Subtracts the time that it waited from `wait_left`. Returns false once that is used up. */
static bool wait_for_reader(const Backlog *backlog, gint64 *wait_left)
{
    for (int timeout = 0;; timeout = POLL_MILLISECONDS) {
        if (cancel_is_requested(backlog->pending.budget->cancel))
            *wait_left = MIN(*wait_left, MAX_WAIT_WHEN_CANCELLED);
        gint64 start = timeout ? g_get_monotonic_time() : 0;
        bool is_ready = os_wait_for_output(backlog->output, timeout);
        *wait_left -= timeout ? g_get_monotonic_time() - start : 0;
        if (is_ready || *wait_left <= 0)
            return is_ready;
    }
}

/* Returns how many of the bytes the reader took. */
static gsize send_bytes(Backlog *backlog, const char *data, gsize size, gint64 *wait_left)
{
    gsize done = 0;
    while (done < size && !backlog->failure && wait_for_reader(backlog, wait_left)) {
        gssize count = os_write_output(backlog->output, data + done, size - done);
        if (count < 0)
            backlog->failure = errno;
        else
            done += (gsize)count;
    }
    return done;
}

/* Returns whether nothing is pending any more. */
static bool send_pending(Backlog *backlog, gint64 *wait_left)
{
    while (backlog->sent < backlog->pending.size) {
        char piece[READ_SIZE];
        gsize size = MIN(sizeof piece, backlog->pending.size - backlog->sent);
        if (backlog->failure || !wait_for_reader(backlog, wait_left))
            return false;
        if (!temp_file_read(&backlog->pending, backlog->sent, piece, size))
            backlog->failure = EIO;
        backlog->sent += send_bytes(backlog, piece, size, wait_left);
    }
    temp_file_clear(&backlog->pending);
    backlog->sent = 0;
    return true;
}

static gssize write_stream(void *context, const char *data, gsize size)
{
    Backlog *backlog = context;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backlog->lock);
    gsize done = send_pending(backlog, &backlog->wait_left)
                     ? send_bytes(backlog, data, size, &backlog->wait_left)
                     : 0;
    if (backlog->failure) {
        errno = backlog->failure;
        return 0;
    }
    if (done == size || temp_file_append(&backlog->pending, data + done, size - done))
        return (gssize)size;
    return 0;
}

FILE *backlog_open_stream(Backlog *backlog)
{
    return os_open_stream(write_stream, backlog);
}

bool backlog_drain(Backlog *backlog)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backlog->lock);
    gint64 forever = G_MAXINT64;
    if (!send_pending(backlog, &forever) && !backlog->failure)
        backlog->failure = EINTR;
    errno = backlog->failure ? backlog->failure : errno;
    return !backlog->failure;
}
