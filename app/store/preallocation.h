/* Room on the disk that is set aside past a file's end. Removing data needs a journal first, and
 * this is where it finds space on a full disk. Neither the file's size nor its bytes change. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For a file that has or will have this size. Returns false only if the disk is too full; a file
 * system that cannot set room aside goes without. */
bool reserve_keep(int file, gint64 size);

/* The caller must keep other processes from writing to the file. */
void reserve_release(int file);
