/* A column from SSIS has a server's type and equality, and a file's has those of its values. */
#pragma once

#include "portrait.h"

/* Copies that borrow all but their `values`, in which the same value is spelled the same. */
typedef struct {
    ColumnPortrait columns[2];
} Harmony;

void harmony_init(Harmony *harmony, const ColumnPortrait *before, const ColumnPortrait *after);
void harmony_clear(Harmony *harmony);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harmony, harmony_clear)
