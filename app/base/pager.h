/* Keeps mapped temporary files from swelling the process, in which a page stays resident once it
 * has been touched.
 *
 * The mappings are closed to all access. Touching one is a fault, whose handler opens the chunk
 * around that place. When the open chunks would pass the limit, all are closed again and their
 * pages handed back to the system; the contents stay in the files. That is cheap for work that
 * sweeps through its files. Work that leaps about in more than the limit holds would take a hundred
 * times as long, so for that the limit gives way. The system can still take those pages back when
 * it needs them.
 *
 * A system call does not fault, so it must not be given such memory. Like any handler of a signal,
 * this is one for the whole process. */
#pragma once

#include "budget.h"

/* Maps a file to read and write. NULL, with errno, on failure. */
void *pager_map(int file, gsize size, const Budget *budget);
void pager_unmap(void *start);
bool pager_has(const void *address);

/* Before so much other memory is taken. */
void pager_make_room(gsize size);

/* What the limit had to become, or 0 if it held. For when other threads have ended. */
gsize pager_raised_limit(void);
