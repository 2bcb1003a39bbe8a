/* The one limit on the memory of the whole process, and how it is shared out.
 *
 * What the program and its batches need comes off the top, and the rest is the *room*. Counting
 * spills once half of the room is used. Regions may fill three quarters, and past that lie in
 * temporary files, for whose resident pages the pager has whatever is left. */
#pragma once

#include "cancel.h"

/* Start from {limit}. */
typedef struct {
    gsize limit;
    const char *temp_folder; /* for what spills; NULL for the system's */
    CancelToken *cancel;     /* the session's, which a failed spill stops */
    atomic_size_t used;      /* by regions that are not in files */
    atomic_size_t in_files;  /* by the others */
} Budget;

/* Half of the machine's memory, or of the limit of the process's control group. `root` is where the
 * system's /proc and /sys lie. */
gsize budget_default_limit(const char *root);

static inline gsize budget_for_batches(const Budget *budget)
{
    return budget->limit / 8;
}

/* While it reads, the room is never full. */
static inline gsize budget_for_reader(const Budget *budget)
{
    return budget->limit / 16;
}

static inline gsize budget_working_memory(const Budget *budget)
{
    const gsize for_the_program = 16 << 20;
    gsize rest = budget->limit - budget_for_batches(budget);
    return rest - MIN(for_the_program, rest / 4 * 3);
}

static inline bool budget_is_tight(const Budget *budget)
{
    return budget->used > budget_working_memory(budget) / 2;
}

/* Whether so many bytes would be missed by other work. */
static inline bool budget_would_miss(const Budget *budget, gsize size)
{
    return size > budget_working_memory(budget) / 16;
}

static inline gsize budget_for_buffers(const Budget *budget)
{
    return budget_working_memory(budget) / 4 * 3;
}

/* The bytes that regions may still take outside files. */
static inline gsize budget_spare(const Budget *budget)
{
    gsize used = budget->used;
    return budget_for_buffers(budget) - MIN(used, budget_for_buffers(budget));
}

/* Takes so many of those, if there are. Two threads cannot both get the same ones. */
static inline bool budget_claim(Budget *budget, gsize size)
{
    gsize used = budget->used;
    while (used + size <= budget_for_buffers(budget))
        if (atomic_compare_exchange_weak(&budget->used, &used, used + size))
            return true;
    return false;
}
