/* A file of results, which appears whole or not at all. */
#pragma once

#include "base/backlog.h"
#include "store/session.h"

#include <stdio.h>

typedef struct {
    const Session *session;
    FILE *stream;
    char *path;
    char *draft;  /* where it is written, beside the path; NULL for a device or a pipe */
    FILE *device; /* that device or pipe, which `stream` reaches through the backlog */
    Backlog *backlog;
} OutputFile;

/* Refuses to replace a workbench, the source of a load, or one of the `inputs`, a NULL-ended list.
 * A file that is replaced keeps its permissions; a new one has `mode`, less the umask. */
OutputFile *output_file_open(const Session *session, const char *path, const char *const *inputs,
                             int mode, GError **error);

/* Fails if the path holds anything that does not begin in one of these ways, as it does when an
 * option has taken an input for its value. */
bool output_file_check_kind(const char *path, const char *const *openings, GError **error);

bool output_file_commit(OutputFile *file, GError **error);

/* Unless it was committed, nothing of it stays. */
void output_file_free(OutputFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputFile, output_file_free)
