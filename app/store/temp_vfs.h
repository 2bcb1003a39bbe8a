/* A SQLite VFS that differs from the default one only in where it puts temporary files.
 *
 * SQLite sorts in such files, and keeps temporary tables and statement journals in them. Its own
 * settings for their folder hold for the whole process, while a VFS is chosen by each connection.
 */
#pragma once

#include <sqlite3.h>

/* Returns a registered VFS, which the caller names to sqlite3_open_v2. */
sqlite3_vfs *temp_vfs_new(const char *folder);

/* Close the connections that use it first. */
void temp_vfs_free(sqlite3_vfs *vfs);
