/* The assay library. This is the one header that a caller needs.
 *
 * Open a session, call operations on it, and close it. Every operation has this form:
 *
 *     AssayVerdict assay_NAME(AssaySession *, const AssayNameOptions *, RESULTS, GError **error);
 *
 * Options. Start from {0}, since zero is every field's default. A field has the name of the
 * command's option, which the manual explains. A list of strings ends with NULL, and a NULL list is
 * empty. The options are only borrowed during the call.
 *
 * Results. An operation with one result fills in a struct, which the caller clears. An operation
 * that has results to show while it works takes a listener, which is a struct of callbacks. The
 * listener, or any callback in it, may be NULL. What a callback receives is valid until it returns.
 * A callback may call operations that only read.
 *
 * Failures. An operation that cannot go on returns ASSAY_FAILED and sets `error`. An operation on
 * several things, such as the files of a folder, reports each failed one to `on_problem` and goes
 * on. It then returns ASSAY_FAILED and leaves `error` unset. Either way the session stays usable.
 *
 * Threads. Sessions share nothing, so each may work in a thread of its own. One session runs one
 * operation at a time.
 *
 * The process. The library handles no signal, never exits, and changes neither the environment nor
 * the working folder. Two matters are therefore the program's:
 *  - Ignore SIGPIPE and SIGXFSZ, so that a closed pipe or a size limit is only a failed write.
 *  - Allow many open files. Each column that spills to disk keeps one open. */
#pragma once

#include "base/error.h"
#include "base/optional.h"

/* ---- Sessions -------------------------------------------------------------------------------- */

/* A workbench, with the memory and the threads that work on it may use. */
typedef struct AssaySession AssaySession;

enum {
    ASSAY_MAX_THREADS = 256,
};

/* How far long work has come. */
typedef struct {
    const char *stage; /* what is being done; NULL if the call only says that work goes on */
    double fraction;   /* of the stage; 0 if that is unknown */
    guint64 rows;      /* 0 for a stage that does not count rows */
} AssayProgress;

typedef struct {
    const char *workbench;   /* its path; by default "assay.db" */
    const char *folder;      /* that other relative paths start from; by default the working one */
    gsize memory;            /* in bytes; by default half of what the machine has */
    guint threads;           /* by default one for each core, if the memory allows */
    const char *temp_folder; /* for what spills; by default the system's */
    OptionalNumber wait;     /* seconds to wait for a locked workbench; by default 60 */
    double timeout;          /* seconds that a script may go without progress; by default 60 */
    gsize batch_rows;        /* rows that are read at a time; only tests set it */

    /* Each callback gets this first. Any of them may be NULL. */
    void *context;
    /* Hears what a user may like to know, such as the encoding that was detected. */
    void (*on_notice)(void *context, const char *message);
    /* Hears what a user must know, such as a file of a folder that could not be loaded. */
    void (*on_problem)(void *context, const char *message);
    /* Is called often, from any thread. Calls that name a stage never overlap. */
    void (*on_progress)(void *context, AssayProgress progress);
    /* Hears, on another thread, of a script that cannot be interrupted. Scripts run outside of
     * transactions, so the program may exit. If the callback returns, the script runs on. */
    void (*on_stuck_script)(void *context, const char *message);
    /* Returns a server's password, which the library frees, or NULL if nobody can be asked. */
    char *(*ask_password)(void *context, const char *prompt);
} AssayConfig;

/* Copies the config. The workbench is not opened, or created, until an operation needs it. */
AssaySession *assay_open(const AssayConfig *config, GError **error);

/* Makes the running operation, and every later one, fail with ASSAY_ERROR_INTERRUPTED. It is safe
 * in any thread, and in a signal handler. */
void assay_cancel(AssaySession *session);

void assay_close(AssaySession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssaySession, assay_close)

/* ---- What operations return ------------------------------------------------------------------ */

/* The values are the command line's exit codes. Of two verdicts, the greater is the worse. */
typedef enum {
    ASSAY_OK = 0,
    ASSAY_DATA_PROBLEM = 1, /* the work was done, and found something wrong with the data */
    ASSAY_FAILED = 2,       /* some or all of the work could not be done */
} AssayVerdict;

/* One stored version of a dataset. */
typedef struct {
    guint64 id; /* the snapshot_id of the result views */
    const char *dataset;
    guint64 version;
    const char *title; /* like "orders@3"; any operation takes it as a reference */
    guint64 row_count;
    bool has_rows;
    bool is_sample;
} AssaySnapshot;

/* Result rows. Their columns are those of the view that the operation names. Rows are counted from
 * 0, and it is a programming error to ask for a row or a column that does not exist. */
typedef struct AssayRows AssayRows;

guint assay_rows_count(const AssayRows *rows);
const char *const *assay_rows_columns(const AssayRows *rows);

/* A null gives NULL as text, and 0 as a number. */
const char *assay_rows_text(const AssayRows *rows, guint row, const char *column);
gint64 assay_rows_integer(const AssayRows *rows, guint row, const char *column);
double assay_rows_real(const AssayRows *rows, guint row, const char *column);

void assay_rows_free(AssayRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AssayRows, assay_rows_free)
