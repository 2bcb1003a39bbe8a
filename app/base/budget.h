/* A session's limit on memory, and the means of keeping to it.
 *
 * The program and its batches of input take their part first. The rest is the working memory.
 * Dictionaries spill once half of it is used. Buffers may fill three quarters of it, and further
 * buffers are mapped from temporary files.
 *
 * A page of a mapped file stays resident once it has been touched. So every loop over a buffer that
 * grows with the table calls budget_trim as it goes. If the process has reached the limit, that
 * call releases the pages of all the mapped files. Their contents and addresses stay valid, so the
 * call is safe at any time and on any thread. A loop that omits it works, but may pass the limit.
 */
#pragma once

#include "cancel.h"

enum {
    /* A loop may handle this many items between two calls of budget_trim. */
    BUDGET_TRIM_STEP = 256
};

/* Private to budget.c. */
typedef struct {
    GMutex lock;
    GArray *mappings;          /* NULL while there are none, and then nothing below is in use */
    _Atomic gint64 next_check; /* the monotonic time before which budget_trim does nothing */
    int usage_handle;
    gsize program_size;   /* what was resident in files before the first mapping */
    gsize resident_limit; /* the budget's limit, unless that was raised */
    gsize released;       /* since the last test for thrashing */
    gint64 user_time;     /* at that test */
} MappedFiles;

/* Start from {0} and call budget_set_limit, or start from {.limit = ...}. It needs no clearing, and
 * must not be copied or moved while it has buffers. */
typedef struct {
    gsize limit;
    const char *temp_folder; /* NULL for the system's */
    CancelToken *cancel;     /* the session's; a failed spill stops the step through it */
    gsize address_space;     /* what was free of it at the start, or 0 if it has no limit */
    gsize raised_limit;      /* the highest limit that thrashing has forced, or 0 */
    atomic_size_t used;      /* by buffers in memory */
    atomic_size_t in_files;  /* by buffers in files */
    MappedFiles files;
} Budget;

/* Sets the limit, where 0 stands for half of the machine's or the container's memory. Under a limit
 * on the address space, it is at most half of what is free of that. */
void budget_set_limit(Budget *budget, gsize limit);

/* The number of threads to work with, where a `wanted` of 0 stands for as many as the cores and the
 * limit suit. Under a limit on the address space, it may be fewer than wanted. */
guint budget_threads(const Budget *budget, guint wanted);

static inline gsize budget_for_batches(const Budget *budget)
{
    return budget->limit / 8;
}

/* What a reader may keep for itself. This needs no part of its own, because dictionaries leave half
 * of the working memory free during a load. */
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

static inline gsize budget_for_buffers(const Budget *budget)
{
    return budget_working_memory(budget) / 4 * 3;
}

/* Whether dictionaries should spill. */
static inline bool budget_is_tight(const Budget *budget)
{
    return budget->used > budget_working_memory(budget) / 2;
}

/* Whether data of this size takes so much of the budget that it is better kept in a file. */
static inline bool budget_prefers_file(const Budget *budget, gsize size)
{
    return size > budget_working_memory(budget) / 16;
}

/* The bytes that buffers may still take in memory. */
static inline gsize budget_spare(const Budget *budget)
{
    gsize used = budget->used;
    return budget_for_buffers(budget) - MIN(used, budget_for_buffers(budget));
}

/* Adds `size` to `used` if that much is spare. Two threads never get the same bytes. */
bool budget_claim(Budget *budget, gsize size);

/* Maps a file and adds its size to `in_files`. A failure stops the step and returns NULL. */
void *budget_map_file(Budget *budget, int file, gsize size);
void budget_unmap_file(Budget *budget, void *start);

/* Releases the pages of the mapped files if `size` more bytes would pass the limit. Call it before
 * taking much memory at once. */
__attribute__((cold)) void budget_trim_for(Budget *budget, gsize size);

/* Releases the pages of the mapped files if the process has reached the limit. It costs one test
 * while no file is mapped, and otherwise about as much as reading the clock. */
static inline void budget_trim(Budget *budget)
{
    if (G_UNLIKELY(atomic_load_explicit(&budget->in_files, memory_order_relaxed)))
        budget_trim_for(budget, 0);
}

/* Calls budget_trim often enough for a loop that passes each of its indexes. */
static inline void budget_trim_at(Budget *budget, gsize index)
{
    if (G_UNLIKELY(index % BUDGET_TRIM_STEP == 0))
        budget_trim(budget);
}

/* Loops over the indexes from `start` up to `end`, and calls budget_trim between blocks of them.
 * That keeps the test out of a tight loop. It is two nested loops, so `break` does not leave it. */
#define FOR_EACH_INDEX(index, start, end, budget)                                                  \
    for (gsize(index) = (start), end_ = (end); (index) < end_; budget_trim(budget))                \
        for (gsize stop_ = MIN((index) + BUDGET_TRIM_STEP, end_); (index) < stop_; (index)++)
