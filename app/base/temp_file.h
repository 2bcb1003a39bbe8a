/* A private temporary file, which has no name and so ends with the process.
 *
 * Memory is asked for in too many places for each to handle a full disk. So a failure here stops
 * the current step through the budget's cancel token, and cancel_check tells its cause. */
#pragma once

#include "budget.h"

/* Start from {.budget = ...}. For one thread at a time. */
typedef struct {
    const Budget *budget;
    bool is_open;
    int file;
    gsize size;
} TempFile;

bool temp_file_append(TempFile *temp_file, const void *data, gsize size);

/* Appends zeros. Their disk space is claimed, or a full disk would become a signal later. */
bool temp_file_extend(TempFile *temp_file, gsize size);

/* Replaces bytes that were appended before. */
bool temp_file_overwrite(const TempFile *temp_file, gsize offset, const void *data, gsize size);

bool temp_file_read(const TempFile *temp_file, gsize offset, void *data, gsize size);

/* Stops the current step because of this errno. Returns false. */
bool temp_file_fail(const TempFile *temp_file, int cause);

/* Makes an empty private file that keeps its name, for a library that wants a path. The caller
 * removes it. */
char *temp_file_make_named(const Budget *budget, GError **error);

void temp_file_clear(TempFile *temp_file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TempFile, temp_file_clear)
