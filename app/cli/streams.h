/* Standard output and standard error. While a command runs, neither waits for a slow reader such as
 * `less`, because the command may hold a lock on the workbench. */
#pragma once

#include "base/error.h"
#include <stdio.h>

/* Replaces `stdout` and `stderr` with streams that have a backlog. */
void streams_begin(void);

/* Chooses where a backlog is kept. NULL is the system's folder. The path is copied. */
void streams_set_temp_folder(const char *folder);

/* Stops all waiting for the readers. It is safe in a signal handler. */
void streams_interrupt(void);

/* Waits until the readers have taken all that has been flushed. Call it while no lock is held. */
void streams_drain(void);

/* Flushes and drains both streams, and puts the original ones back. Fails if some of the standard
 * output could not be written, unless its reader has quit early, as head does. */
bool streams_end(GError **error);

/* Like fileno, but it also knows the two replaced streams. */
int stream_descriptor(FILE *stream);
