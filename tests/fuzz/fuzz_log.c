/* The input is a log of SSIS in any layout. It is read, and its events are paired. */
#include "drain.h"
#include "importers/log/log_file.h"
#include "ssis/timings/timing.h"

static void check_runs(const Timing *timing)
{
    guint event_count = timing->log->events->len;
    guint run_count = 0;
    for (guint i = 0; i < timing->executions->len; i++) {
        const Execution *execution = timing->executions->pdata[i];
        for (guint n = 0; n < execution->runs->len; n++, run_count++) {
            const TaskRun *run = execution_run(execution, n);
            g_assert_true(run->total->execution == execution);
            g_assert_true(!n || run[-1].opened < run->opened);
            g_assert_true(!run->closed == (run->end == NO_TIME));
            g_assert_true(!run->closed ||
                          (run->opened <= run->closed && run->closed <= event_count));
            g_assert_true(run->status != RUN_SUCCEEDED || run_is_whole(run));
        }
    }
    g_assert_cmpuint(run_count, <=, event_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    InputTable item = {.is_stream = true,
                       .path = (char *)memory_file(0, (Text){(const char *)data, size}),
                       .budget = &(Budget){.limit = G_MAXSIZE}};
    g_autoptr(EventLog) log = event_log_new();
    g_autoptr(GError) error = NULL;
    bool is_read = log_file_read(log, &item, &(ReadOptions)READ_OPTIONS_INIT, &error) &&
                   event_log_finish(log, size % 2 ? ORDER_DMY : ORDER_MDY, &error);
    g_assert_true(is_read == !error);
    if (!is_read)
        return 0;
    g_autoptr(Timing) timing = timing_pair(log);
    check_runs(timing);
    g_autoptr(Source) source = event_source_open(log);
    g_autoptr(Batch) batch = batch_new(source->column_count, 3);
    for (; !source->is_drained; batch_reset(batch)) {
        g_assert_true(source->methods->read(source, batch, NULL));
        for (gsize i = 0; i < batch->row_count * batch->column_count; i++) {
            Text text = cell_text(batch_column(batch, i / batch->row_count)[i % batch->row_count]);
            g_assert_true(text_find_invalid(text) == text_end(text));
        }
    }
    return 0;
}
