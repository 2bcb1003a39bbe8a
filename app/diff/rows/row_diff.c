/* Each row gets a fingerprint: 96 bits of a hash of its key, and 64 of its other cells as spelled.
 * Both sides' are sorted and merged, and rows with the same one are unchanged. Only the others are
 * read again. When the fingerprints would not fit in memory, the keys are taken a share at a time.
 */
#include "base/parallel.h"
#include "candidate_rows.h"
#include "cell_match.h"
#include "row_scan.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MIN_ROOM = 1 << 20,
};

/* What goes with a Point, whose key and count hold the key's hash and whose code is a place here.
 */
typedef struct __attribute__((packed)) {
    guint64 digest;
    guint32 row;
} Rest;

typedef struct {
    Buffer points;
    Buffer rests;
    gsize count;
    KeyError null_keys; /* those of earlier passes too */
} __attribute__((aligned(64))) Prints;

typedef struct {
    const RowDiff *diff;
    guint share;
    guint share_count;
    Prints sides[SIDE_COUNT];
} Pass;

static void note_error(KeyError *failure, guint64 count, gsize row)
{
    if (!failure->count || row < failure->first_row)
        failure->first_row = row + 1;
    failure->count += count;
}

static XXH128_hash_t hash_key(const RowDiff *diff, int side, const Batch *batch, gsize row,
                              GString *room, bool *has_null)
{
    XXH128_hash_t hash = {0};
    for (guint i = 0; i < diff->key_count; i++) {
        Text form = cell_common_form(
            diff, i, side, row_scan_cell(batch, diff->columns[i].places[side], row), room);
        XXH128_hash_t next = XXH3_128bits_withSeed(form.bytes ? form.bytes : "", form.length,
                                                   hash.low64 + !form.bytes);
        hash = (XXH128_hash_t){next.low64, next.high64 ^ hash.high64};
        *has_null |= !form.bytes;
    }
    return hash;
}

static void take_prints(void *context, int side, const Batch *batch, const guint32 *numbers)
{
    Pass *pass = context;
    const RowDiff *diff = pass->diff;
    Prints *prints = &pass->sides[side];
    gsize first = prints->count;
    SortEntry *points =
        buffer_reserve(&prints->points, sizeof *points * (first + batch->row_count));
    Rest *rests = buffer_reserve(&prints->rests, sizeof *rests * (first + batch->row_count));
    g_autoptr(GString) room = g_string_new(NULL);
    gsize count = first;
    for (gsize row = 0; row < batch->row_count; row++) {
        bool has_null = false;
        XXH128_hash_t hash = hash_key(diff, side, batch, row, room, &has_null);
        if ((hash.high64 >> 32) * pass->share_count >> 32 != pass->share)
            continue;
        if (has_null)
            note_error(&prints->null_keys, 1, numbers[row]);
        points[count] =
            (SortEntry){(gint64)(hash.low64 >> 1), (guint32)count, (guint32)hash.high64};
        rests[count++] = (Rest){0, (guint32)row};
    }
    for (guint i = diff->key_count; i < diff->column_count - diff->uncompared_count; i++) {
        int place = diff->columns[i].places[side];
        bool is_spelled = pair_reads_alike(&diff->columns[i]);
        for (Rest *rest = rests + first; rest < rests + count; rest++) {
            Cell cell = row_scan_cell(batch, place, rest->row);
            Text text = is_spelled ? (Text){cell.text, cell.length}
                                   : cell_common_form(diff, i, side, cell, room);
            rest->digest = XXH3_64bits_withSeed(text.bytes ? text.bytes : "", text.length,
                                                rest->digest + !text.bytes);
        }
    }
    for (Rest *rest = rests + first; rest < rests + count; rest++)
        rest->row = numbers[rest->row];
    prints->count = count;
}

static int compare_within_run(const void *first, const void *second, void *rests)
{
    const SortEntry *a = first;
    const SortEntry *b = second;
    guint64 ours = a->count == b->count ? ((const Rest *)rests)[a->code].digest : a->count;
    guint64 theirs = a->count == b->count ? ((const Rest *)rests)[b->code].digest : b->count;
    return ours == theirs ? (a->code > b->code) - (a->code < b->code)
                          : (ours > theirs) - (ours < theirs);
}

static void sort_prints(void *context, gsize side)
{
    const Prints *prints = &((Pass *)context)->sides[side];
    SortEntry *points = prints->points.data;
    radix_sort(points, prints->count, prints->points.budget);
    for (gsize start = 0, end = 0; start < prints->count; start = end) {
        while (end < prints->count && points[end].key == points[start].key)
            end++;
        if (end - start > 1)
            g_qsort_with_data(points + start, (int)(end - start), sizeof *points,
                              compare_within_run, prints->rests.data);
    }
}

static inline int compare_keys(const SortEntry *a, const SortEntry *b)
{
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->count > b->count) - (a->count < b->count);
}

/* One key's prints on one side. */
typedef struct {
    SortEntry *start;
    SortEntry *end;
    const Rest *rests;
} Run;

static void note_repeats(Run run, KeyError *repeats)
{
    guint32 first = G_MAXUINT32;
    guint32 second = G_MAXUINT32;
    for (const SortEntry *point = run.start; point < run.end; point++) {
        second = MIN(second, MAX(first, run.rests[point->code].row));
        first = MIN(first, run.rests[point->code].row);
    }
    note_error(repeats, (guint64)(run.end - run.start - 1), second);
}

/* Of a key that one side lacks. */
static void count_untold(Run run, int side, RowCounts *counts)
{
    counts->rows[side == SIDE_NEW ? ROW_ADDED : ROW_REMOVED] += (guint64)(run.end - run.start);
    for (const SortEntry *point = run.start;
         side == SIDE_NEW && counts->added_rows && point < run.end; point++)
        row_set_put(counts->added_rows, run.rests[point->code].row, true);
}

/* Counts the twins among a key's rows, and makes a case of the others. */
static void match_runs(Run runs[SIDE_COUNT], Suspects *suspects, RowCounts *counts)
{
    SortEntry *next[SIDE_COUNT] = {runs[SIDE_OLD].start, runs[SIDE_NEW].start};
    guint32 left[SIDE_COUNT] = {0};
    while (next[SIDE_OLD] < runs[SIDE_OLD].end || next[SIDE_NEW] < runs[SIDE_NEW].end) {
        int side = next[SIDE_OLD] < runs[SIDE_OLD].end ? SIDE_OLD : SIDE_NEW;
        if (side == SIDE_OLD && next[SIDE_NEW] < runs[SIDE_NEW].end) {
            guint64 digests[SIDE_COUNT] = {runs[SIDE_OLD].rests[next[SIDE_OLD]->code].digest,
                                           runs[SIDE_NEW].rests[next[SIDE_NEW]->code].digest};
            if (digests[SIDE_OLD] == digests[SIDE_NEW]) {
                counts->rows[ROW_UNCHANGED]++;
                next[SIDE_OLD]++, next[SIDE_NEW]++;
                continue;
            }
            side = digests[SIDE_OLD] < digests[SIDE_NEW] ? SIDE_OLD : SIDE_NEW;
        }
        runs[side].start[left[side]++].code = next[side]++->code;
    }
    if (!left[SIDE_OLD] && !left[SIDE_NEW])
        return;
    guint32 *rows = suspects_add(suspects, left)->rows;
    for (int side = 0; side < SIDE_COUNT; side++)
        for (guint32 i = 0; i < left[side]; i++)
            *rows++ = runs[side].rests[runs[side].start[i].code].row;
}

static void merge(const Pass *pass, Suspects *suspects, RowCounts *counts)
{
    enum {
        AHEAD = 16
    };
    Run runs[SIDE_COUNT];
    const SortEntry *ends[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const Prints *prints = &pass->sides[side];
        runs[side] = (Run){prints->points.data, prints->points.data, prints->rests.data};
        ends[side] = runs[side].start + prints->count;
        counts->null_keys[side] = prints->null_keys;
    }
    while (runs[SIDE_OLD].end < ends[SIDE_OLD] || runs[SIDE_NEW].end < ends[SIDE_NEW]) {
        bool is_old_first = runs[SIDE_NEW].end == ends[SIDE_NEW] ||
                            (runs[SIDE_OLD].end < ends[SIDE_OLD] &&
                             compare_keys(runs[SIDE_OLD].end, runs[SIDE_NEW].end) < 0);
        SortEntry key = *runs[is_old_first ? SIDE_OLD : SIDE_NEW].end;
        for (int side = 0; side < SIDE_COUNT; side++) {
            Run *run = &runs[side];
            if (ends[side] - run->end > AHEAD)
                __builtin_prefetch(&run->rests[run->end[AHEAD].code]);
            for (run->start = run->end; run->end < ends[side] && compare_keys(run->end, &key) == 0;)
                run->end++;
            if (run->end - run->start > 1)
                note_repeats(*run, &counts->repeated_keys[side]);
        }
        int holder = is_old_first ? SIDE_OLD : SIDE_NEW;
        if (runs[!holder].start == runs[!holder].end && !pass->diff->max_reported)
            count_untold(runs[holder], holder, counts);
        else
            match_runs(runs, suspects, counts);
    }
}

static gsize count_in_scope(const RowDiff *diff, int side)
{
    return diff->scopes[side] ? row_set_count(diff->scopes[side]) : diff->row_counts[side];
}

static bool run_pass(const RowDiff *diff, guint share, guint share_count, RowCounts *counts,
                     GError **error)
{
    Pass pass = {diff, .share = share, .share_count = share_count};
    Buffer none = {.budget = diff->budget};
    for (int side = 0; side < SIDE_COUNT; side++) {
        pass.sides[side] =
            (Prints){.points = none, .rests = none, .null_keys = counts->null_keys[side]};
        gsize expected = count_in_scope(diff, side) / pass.share_count;
        buffer_reserve_all(&pass.sides[side].points,
                           sizeof(SortEntry) * (expected + expected / 64));
        buffer_reserve_all(&pass.sides[side].rests, sizeof(Rest) * (expected + expected / 64));
    }
    Suspects suspects = {.cases = none};
    bool ok = row_scan(diff, diff->scopes, take_prints, &pass, error);
    if (ok) {
        parallel_for(diff->threads, SIDE_COUNT, sort_prints, &pass);
        merge(&pass, &suspects, counts);
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        buffer_clear(&pass.sides[side].points);
        buffer_clear(&pass.sides[side].rests);
    }
    bool has_repeats =
        counts->repeated_keys[SIDE_OLD].count || counts->repeated_keys[SIDE_NEW].count;
    if (ok && !(has_repeats && diff->needs_unique_keys))
        ok = suspects_examine(diff, &suspects, counts, error);
    buffer_clear(&suspects.cases);
    return ok;
}

bool row_diff_run(const RowDiff *diff, RowCounts *counts, GError **error)
{
    gsize room = MAX(budget_working_memory(diff->budget), MIN_ROOM);
    /* Cases are written in order, so it does little harm if they come to lie in files. */
    guint64 needed = (count_in_scope(diff, SIDE_OLD) + count_in_scope(diff, SIDE_NEW)) *
                     (sizeof(SortEntry) + sizeof(Rest));
    guint share_count = (guint)(needed / room + 1);
    for (guint share = 0; share < share_count; share++)
        if (!run_pass(diff, share, share_count, counts, error))
            return false;
    return true;
}
