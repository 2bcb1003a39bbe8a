/* Lane 0 writes to the workbench. The others each count a run of columns. */
#include "load.h"

#include "nulls.h"
#include "pipeline.h"
#include "values/literal.h"

enum {
    WRITING_LANE = 0,
    LANES_PER_THREAD = 4,
    BATCHES_PER_THREAD = 3,
    MAX_BATCHES = 24,
    COPIES_IN_FLIGHT = 3, /* of a batch's bytes: its text, its cells and its parcel */
    MIN_BATCH_BYTES = 64 << 10,
};

/* A batch, as the load sees it. */
typedef struct {
    const Cell **columns;
    PageImage *page_image;
} Cargo;

/* One source's way through the pipeline. */
typedef struct {
    Load *load;
    const int *columns;
    const char *title;
    Pipeline pipeline;
    Batch *batches[MAX_BATCHES];
    Cargo cargoes[MAX_BATCHES];
    Cell *missing_column;
    NullMarkers nulls;
} Feed;

static bool count_rows(void *context, guint index, GError **error)
{
    Feed *feed = context;
    Load *load = feed->load;
    load->row_count += feed->batches[index]->row_count;
    double fraction = feed->pipeline.source->fraction_read;
    if (fraction > 0)
        profiler_expect(load->profiler, (gsize)((double)load->row_count / fraction));
    load->progress->report(load->progress->context,
                           (Advance){"reading", fraction, load->row_count});
    return load->row_count <= PROFILER_MAX_ROWS ||
           fail(error, "has more than %s rows, which is the limit.", COUNT_TEXT(PROFILER_MAX_ROWS));
}

static void prepare(void *context, guint index)
{
    Feed *feed = context;
    const Batch *batch = feed->batches[index];
    Cargo *cargo = &feed->cargoes[index];
    for (guint i = 0; i < feed->load->column_count; i++) {
        Cell *cells = feed->columns[i] < 0 ? NULL : batch_column(batch, (guint)feed->columns[i]);
        if (cells && feed->nulls.markers)
            null_markers_apply(&feed->nulls, i, cells, batch->row_count);
        cargo->columns[i] = cells ? cells : feed->missing_column;
    }
    if (batch_is_outsize(batch))
        budget_trim_for(profiler_budget(feed->load->profiler), batch->byte_count);
    if (feed->load->writer && batch->row_count)
        page_image_pack(cargo->page_image, cargo->columns, feed->load->column_count,
                        batch->row_count);
}

static bool write_batch(const Feed *feed, guint index, GError **error)
{
    const Load *load = feed->load;
    const Batch *batch = feed->batches[index];
    if (!load->snapshot)
        return true;
    if (load->writer && batch->row_count)
        row_writer_append(load->writer, feed->cargoes[index].page_image, batch->row_count);
    if (batch_is_outsize(batch))
        page_image_shrink(feed->cargoes[index].page_image);
    for (guint i = 0; i < batch->skipped->len; i++)
        snapshot_add_skipped(load->sql, load->snapshot, feed->title,
                             &g_array_index(batch->skipped, Skipped, i));
    return sql_check(load->sql, error);
}

static bool consume(void *context, guint index, guint lane, GError **error)
{
    const Feed *feed = context;
    if (lane == WRITING_LANE)
        return write_batch(feed, index, error);
    guint columns = feed->load->column_count;
    guint lanes = feed->pipeline.lane_count - 1;
    for (guint i = (lane - 1) * columns / lanes; i < lane * columns / lanes; i++)
        profiler_add(feed->load->profiler, i, feed->cargoes[index].columns[i],
                     feed->batches[index]->row_count);
    return true;
}

static void feed_init(Feed *feed, Source *source)
{
    const Load *load = feed->load;
    feed->pipeline = (Pipeline){
        .cancel = feed->load->cancel,
        .source = source,
        .batches = feed->batches,
        .batch_count = MIN(BATCHES_PER_THREAD * load->threads, MAX_BATCHES),
        .lane_count = 1 + MIN(load->column_count, LANES_PER_THREAD * load->threads),
        .threads = load->threads,
        .context = feed,
        .on_read = count_rows,
        .prepare = prepare,
        .consume = consume,
    };
    gsize bytes = CLAMP(budget_for_batches(profiler_budget(load->profiler)) / COPIES_IN_FLIGHT /
                            feed->pipeline.batch_count,
                        MIN_BATCH_BYTES, MAX_BATCH_BYTES);
    gsize affordable_rows = 2 * bytes / sizeof(Cell) / source->column_count / 8 * 8 + 4;
    gsize rows = load->batch_rows ? load->batch_rows
                                  : MIN(batch_suitable_rows(source->column_count), affordable_rows);
    for (guint i = 0; i < feed->pipeline.batch_count; i++) {
        feed->batches[i] = batch_new(source->column_count, rows);
        feed->batches[i]->max_bytes = bytes;
        feed->cargoes[i] = (Cargo){g_new(const Cell *, load->column_count), page_image_new()};
    }
    feed->missing_column = g_new0(Cell, rows);
    const char *const *markers =
        load->null_markers ? load->null_markers : (const char *const *)source->null_markers;
    /* A source that has nulls of its own spells none, unless the user says that it does. */
    if (markers)
        null_markers_init(&feed->nulls, markers, source->quotes_everything || !source->null_markers,
                          load->column_count);
}

static void feed_clear(Feed *feed)
{
    for (guint i = 0; i < feed->pipeline.batch_count; i++) {
        batch_free(feed->batches[i]);
        g_free(feed->cargoes[i].columns);
        page_image_free(feed->cargoes[i].page_image);
    }
    g_free(feed->missing_column);
    null_markers_clear(&feed->nulls);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feed, feed_clear)

/* Whether a row has numbers, and each is the sum of its column. */
static bool are_totals(const Feed *feed, const Cell *row, guint64 first_row)
{
    bool has_sum = false;
    for (guint i = 0; i < feed->load->column_count; i++) {
        Text total = feed->columns[i] < 0 ? text_of("") : cell_text(row[feed->columns[i]]);
        if (!type_is_number(type_of_value(total)))
            continue;
        if (!profiler_adds_up_to(feed->load->profiler, i, first_row, total))
            return false;
        has_sum = true;
    }
    return has_sum;
}

static void store_null_counts(const Feed *feed)
{
    const Load *load = feed->load;
    for (guint column = 0; column < load->column_count; column++)
        for (guint marker = 0; marker < feed->nulls.marker_count; marker++) {
            guint64 count = null_markers_count(&feed->nulls, column, marker);
            if (count)
                snapshot_add_null_marker(load->sql, load->snapshot, column,
                                         feed->nulls.markers[marker], count);
        }
}

static void pin_native_points(const Feed *feed, const Source *source)
{
    for (guint i = 0; source->has_native_point && i < feed->load->column_count; i++)
        if (feed->columns[i] >= 0 && source->has_native_point[feed->columns[i]])
            profiler_pin_point(feed->load->profiler, i);
}

bool load_add(Load *load, Source *source, const int *columns, const char *title, GError **error)
{
    g_autofree int *same = g_new(int, load->column_count);
    for (guint i = 0; i < load->column_count; i++)
        same[i] = (int)i;
    g_auto(Feed) feed = {.load = load, .columns = columns ? columns : same, .title = title};
    feed_init(&feed, source);
    guint64 first_row = load->row_count;
    while (pipeline_run(&feed.pipeline, error)) {
        if (!source->totals) {
            store_null_counts(&feed);
            pin_native_points(&feed, source);
            return !load->snapshot || sql_check(load->sql, error);
        }
        source->methods->settle_totals(source, are_totals(&feed, source->totals, first_row));
    }
    return false;
}
