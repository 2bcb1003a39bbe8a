#include "streams.h"

#include "base/backlog.h"

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Both fields are NULL for a stream that was not replaced. */
typedef struct {
    FILE *original;
    Backlog *backlog;
} ReplacedStream;

static ReplacedStream output, messages;

/* The streams outlive the session, so their backlogs have a budget and a token of their own. */
static CancelToken cancel;
static Budget budget = {.cancel = &cancel};

/* Whether both streams go to the same place, as they do on a terminal or after `2>&1`. */
static bool have_one_reader(void)
{
    struct stat first;
    struct stat second;
    return fstat(STDOUT_FILENO, &first) == 0 && fstat(STDERR_FILENO, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static ReplacedStream replace(FILE **stream, Backlog *backlog, int buffering)
{
    if (!backlog)
        return (ReplacedStream){0};
    ReplacedStream replaced = {*stream, backlog};
    *stream = backlog_open_stream(backlog);
    setvbuf(*stream, NULL, buffering, BUFSIZ);
    return replaced;
}

void streams_begin(void)
{
    output = replace(&stdout, backlog_new(STDOUT_FILENO, &budget),
                     isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    messages = replace(
        &stderr, have_one_reader() ? output.backlog : backlog_new(STDERR_FILENO, &budget), _IONBF);
}

void streams_set_temp_folder(const char *folder)
{
    budget.temp_folder = g_intern_string(folder);
}

void streams_interrupt(void)
{
    cancel_request(&cancel);
}

void streams_drain(void)
{
    if (messages.backlog)
        backlog_drain(messages.backlog);
    if (output.backlog)
        backlog_drain(output.backlog);
}

static void restore(FILE **stream, ReplacedStream *replaced)
{
    if (replaced->original) {
        fclose(*stream);
        *stream = replaced->original;
    }
    *replaced = (ReplacedStream){0};
}

static bool reader_has_quit(void)
{
    GPollFD state = {.fd = STDOUT_FILENO, .events = G_IO_OUT};
    return g_poll(&state, 1, 0) > 0 && state.revents & (G_IO_ERR | G_IO_HUP);
}

bool streams_end(GError **error)
{
    bool is_whole = fflush(stdout) == 0 && !ferror(stdout);
    streams_drain();
    is_whole = is_whole && (!output.backlog || backlog_drain(output.backlog));
    Backlog *backlogs[] = {output.backlog,
                           messages.backlog == output.backlog ? NULL : messages.backlog};
    restore(&stdout, &output);
    restore(&stderr, &messages);
    for (gsize i = 0; i < G_N_ELEMENTS(backlogs); i++)
        g_clear_pointer(&backlogs[i], backlog_free);
    bool ok = is_whole || reader_has_quit();
    if (!ok && cancel_check(&cancel, error))
        error_set(error, "the output could not be written in full. Is the disk full?");
    cancel_end_step(&cancel);
    return ok;
}

int stream_descriptor(FILE *stream)
{
    if (stream == stdout)
        return STDOUT_FILENO;
    return stream == stderr ? STDERR_FILENO : fileno(stream);
}
