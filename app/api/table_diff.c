#include "table_diff.h"

ColumnPair frame_diff_pair(Frame *const frames[SIDES], int old, int new)
{
    const Meaning *theirs =
        old == NO_COLUMN ? &frames[NEW]->meanings[new] : &frames[OLD]->meanings[old];
    const Meaning *ours = new == NO_COLUMN ? theirs : &frames[NEW]->meanings[new];
    ColumnPair pair = {{old, new},
                       {theirs->attempt, ours->attempt},
                       comparison_between(theirs->comparison, ours->comparison)};
    /* A number in any other unit than this one is then compared as it is spelled. */
    pair.attempts[OLD].unit = pair.attempts[NEW].unit =
        theirs->attempt.unit ? theirs->attempt.unit : ours->attempt.unit;
    return pair;
}

static Source *open_side(const void *frames, int side, const RowSet *rows, GError **error)
{
    return frame_open_rows(((Frame *const *)frames)[side], (Excerpt){.rows = rows}, error);
}

static gsize row_size(const Frame *frame)
{
    return (gsize)sql_run(&frame->session->workbench->sql,
                          "SELECT total(mean_length * (row_count - null_count) / row_count)"
                          " FROM assay_columns WHERE snapshot_id = ?",
                          SQL_VALUES(sql_int(frame->snapshot->id)));
}

bool frame_diff_run(Frame *const frames[SIDES], RowDiff diff, RowCounts *counts, GError **error)
{
    const Session *session = frames[OLD]->session;
    diff.threads = session->threads;
    diff.budget = session->budget;
    diff.progress = &session->progress;
    diff.tables = frames;
    diff.open = open_side;
    for (int side = 0; side < SIDES; side++) {
        diff.row_counts[side] = frames[side]->snapshot->row_count;
        diff.row_sizes[side] = row_size(frames[side]);
    }
    Workbench *first = session->workbench;
    Workbench *second = frames[NEW]->session->workbench;
    workbench_begin_reading(first);
    if (second != first)
        workbench_begin_reading(second);
    bool is_well = row_diff_run(&diff, counts, error);
    if (second != first)
        is_well = workbench_end(second, is_well, error);
    return workbench_end(first, is_well, error);
}
