/* A private temporary file, which has no name and so ends with the process.
 *
 * Memory is asked for in too many places for each to handle a full disk. So a failure here stops
 * all work as an interrupt does, and interrupt_check tells its cause. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Start from {0}. For one thread at a time. */
typedef struct {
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

/* Stops all work, because of this errno. Returns false. */
bool temp_file_fail(int cause);

void temp_file_clear(TempFile *temp_file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TempFile, temp_file_clear)
