/* The one SQLite file: opening it, bringing its format up to date, and its transactions. */
#pragma once

#include "overlay.h"
#include "sql.h"

#include <stdatomic.h>

/* What to do while another program holds the file. When the time is up, opening fails. Later, all
 * work stops as it does after an interrupt. */
typedef struct {
    double seconds;                     /* for each wait */
    void (*announce)(const char *path); /* may be NULL */
} LockWait;

typedef struct Workbench {
    Sql sql;
    Budget *budget;
    atomic_bool *must_stop; /* set by workbench_watch; or NULL */
    char *path;
    GAsyncQueue *sync_end; /* any item ends the next */
    GThread *syncer;
    int file; /* for its reserve, from the first write on; or -1. Closing it drops SQLite's locks.
               */
    bool may_use_preallocation; /* transactions may use the room that is otherwise kept for removing
                                   data */
    bool is_scratch;
    bool is_new; /* this run made the file, and has committed nothing of the user's to it */
    bool is_open;
    bool is_in_wal_mode; /* another program has set that, and still has the file open */
    LockWait wait;
    gint64 waiting_since;
    atomic_bool has_waited;     /* for a lock; whoever watches may clear it */
    struct Workbench *original; /* of a private copy, like the next; or NULL */
    Overlay *overlay;
} Workbench;

/* Refuses, untouched, a file that is no workbench, is from a newer release, or has tables or views
 * of its own in place of assay's. */
Workbench *workbench_open(Budget *budget, const char *path, bool may_create, LockWait wait,
                          GError **error);

/* A private copy, which takes no time to make and is gone when it is closed. Takes the original,
 * even if it fails, and keeps a read lock on it. */
Workbench *workbench_open_copy(Workbench *original, GError **error);

/* An empty one for this process alone, which leaves no file. */
Workbench *workbench_open_scratch(Budget *budget, const char *title, GError **error);

/* The same, for rows that are to be read back. */
Workbench *workbench_open_stage(Budget *budget, const char *title, GError **error);

/* The same in an empty file, which stays. Nothing guards it against a crash. */
Workbench *workbench_open_draft(Budget *budget, const char *path, const char *title,
                                GError **error);

/* As the schema "source". A wait for it is the source's. */
void workbench_attach(Workbench *workbench, Workbench *source);

/* Statements stop on an interrupt, and while this flag, which may be NULL, is set. */
void workbench_watch(Workbench *workbench, atomic_bool *must_stop);

/* A file that was made in vain is removed again. */
void workbench_close(Workbench *workbench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workbench, workbench_close)

bool workbench_is_file(const char *path);

/* Waits for the file, and keeps it until workbench_end. */
void workbench_begin(Workbench *workbench);

/* The same, but other readers may share it. */
void workbench_begin_reading(Workbench *workbench);

/* Commits if `ok`, no statement has failed, and the disk has room left for a later removal.
 * Otherwise it rolls back. */
bool workbench_end(Workbench *workbench, bool ok, GError **error);

/* Until the transaction ends, sends what is written to the disk now and then, in the background, so
 * that the commit finds little left to wait for. */
void workbench_start_syncing(Workbench *workbench);
