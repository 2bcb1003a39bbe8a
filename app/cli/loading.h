/* What the commands that load share: going through the sources, and telling what became of each. */
#pragma once

#include "command.h"
#include "importers/catalog.h"

/* What the loads are for. */
typedef enum {
    LOAD_TO_KEEP,    /* prints each one's title; an argument is always a source */
    LOAD_TO_PROFILE, /* prints each profile; a stored snapshot is profiled again */
    LOAD_TO_USE,     /* prints nothing; a stored one is profiled again only to change an option */
    LOAD_TO_CHECK,   /* the same, but rejected lines are left to the check */
} Purpose;

/* What the command does with each snapshot next. That decides whether a folder's unchanged file may
 * be skipped. */
typedef enum {
    NEXT_NONE,
    NEXT_CHECK,
    NEXT_DIFF_WITH_BASELINE,
    NEXT_DIFF_WITH_OTHER, /* each side of the comparison needs a snapshot of its own */
} NextAction;

typedef struct {
    /* The caller may set these beforehand. */
    bool has_all_options;     /* none are inherited */
    bool ends_with_last_file; /* a folder's last file of a dataset becomes its latest load */
    NextAction next_action;
    GStrv asked_tables;           /* a server gives no others */
    const GArray *awaited_checks; /* of AwaitedCheck, for each new snapshot */
    /* Removes Items from the files that are to make one snapshot together. */
    void (*skip_files)(void *context, const ReadOptions *reading, GPtrArray *files);
    void *context;

    GPtrArray *snapshots; /* that were loaded or named, in order */
    guint first_count;    /* how many of them the first argument gave */
    bool has_batch;       /* some argument was a folder, an archive or a database */
} Loaded;

void loaded_clear(Loaded *loaded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loaded, loaded_clear)

/* Start `loaded` from {0}. A source that fails is reported, and does not stop the others. */
ExitCode load_arguments(Call *call, const char *const *arguments, Purpose purpose, Loaded *loaded,
                        GError **error);

/* Whether an argument names a source, and not a dataset. */
bool is_source(const char *argument);

/* Lists the first lines that were rejected, or else set aside. Returns whether there are any. */
bool report_skipped_lines(Call *call, const Snapshot *snapshot, bool is_rejected);
