/* An output stream that does not wait for a slow reader. What the reader has not taken yet is kept
 * in a temporary file, so that a command can finish its transaction and release the workbench. */
#pragma once

#include "budget.h"

#include <stdio.h>

typedef struct Backlog Backlog;

/* Writes to an open file descriptor, which it borrows. Returns NULL for a regular file, which never
 * keeps a writer waiting. */
Backlog *backlog_new(int output, const Budget *budget);

/* Discards what is still waiting. Close its streams first. */
void backlog_free(Backlog *backlog);

/* A backlog may have several streams. Their output keeps the order in which they are flushed. */
FILE *backlog_open_stream(Backlog *backlog);

/* Waits until the reader has taken everything, so call it while no lock is held. Once the work is
 * cancelled, it waits for one second at most. Returns false if any output was lost. */
bool backlog_drain(Backlog *backlog);
