/* A small copy of the table, row by row, that refutes many targets at once. */
#pragma once

#include "worker_pool.h"

typedef struct {
    Buffer bytes; /* the low byte of each code */
    guint column_count;
} Sketch;

Sketch sketch_new(Crew *crew);
void sketch_clear(Sketch *sketch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sketch, sketch_clear)

/* Removes targets for which the trail's columns are sure to leave more than `allowance` rows in
 * breach. Those that remain may yet fail. */
void sketch_refute(const Sketch *sketch, Trail *trail, guint32 allowance, guint64 *targets);
