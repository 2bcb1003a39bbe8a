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
} Spool;

bool spool_append(Spool *spool, const void *data, gsize size);

/* Appends zeros. Their disk space is claimed, or a full disk would become a signal later. */
bool spool_extend(Spool *spool, gsize size);

/* Replaces bytes that were appended before. */
bool spool_overwrite(const Spool *spool, gsize offset, const void *data, gsize size);

bool spool_read(const Spool *spool, gsize offset, void *data, gsize size);

/* Stops all work, because of this errno. Returns false. */
bool spool_give_up(int cause);

void spool_clear(Spool *spool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spool, spool_clear)
