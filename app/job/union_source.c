#include "union_source.h"

#include "base/name.h"
#include "store/row_reader.h"

typedef struct {
    Source source;
    UnionInput *inputs;
    Source **readers; /* by input */
    guint input_count;
    guint current;
    gsize row;    /* of the current input, after the last one amended */
    int *places;  /* by column, its place in that input, or -1 */
    Batch *batch; /* for that input's own columns; NULL before its first rows */
} UnionSource;

static void begin_input(UnionSource *united, const Source *input, const Batch *model)
{
    g_autoptr(GHashTable) places = name_index_new((const char *const *)input->names);
    for (guint i = 0; i < united->source.column_count; i++)
        united->places[i] = name_index_find(places, united->source.names[i]);
    united->batch = batch_new(input->column_count, model->capacity);
    united->batch->max_bytes = model->max_bytes;
    united->row = 0;
}

static bool read_rows(Source *source, Batch *batch, GError **error)
{
    UnionSource *united = (UnionSource *)source;
    const UnionInput *input = &united->inputs[united->current];
    Source *reader = united->readers[united->current];
    if (!united->batch)
        begin_input(united, reader, batch);
    Batch *own = united->batch;
    batch_reset(own);
    if (!reader->methods->read(reader, own, error))
        return false;
    batch->byte_count = own->byte_count;
    for (guint i = 0; i < own->buffers->len; i++)
        batch_hold(batch, own->buffers->pdata[i]);
    for (guint column = 0; column < source->column_count; column++) {
        gsize size = sizeof(Cell) * own->row_count;
        if (united->places[column] < 0)
            memset(batch_column(batch, column), 0, size);
        else
            memcpy(batch_column(batch, column), batch_column(own, (guint)united->places[column]),
                   size);
    }
    while (input->amend && batch->row_count < own->row_count) {
        gsize row = input->rows ? row_set_next(input->rows, united->row) : united->row;
        united->row = row + 1;
        batch->row_count++;
        input->amend(input->context, batch, row);
    }
    batch->row_count = own->row_count;
    /* With several inputs, the fraction read of one says little about the total count of rows. */
    source->fraction_read = united->input_count == 1 ? reader->fraction_read : 0;
    if (reader->is_drained) {
        g_clear_pointer(&united->batch, batch_free);
        source->is_drained = ++united->current == united->input_count;
    }
    return true;
}

static void free_source(Source *source)
{
    UnionSource *united = (UnionSource *)source;
    for (guint i = 0; i < united->input_count; i++)
        g_clear_pointer(&united->readers[i], source_free);
    g_clear_pointer(&united->batch, batch_free);
    g_free(united->inputs);
    g_free(united->readers);
    g_free(united->places);
    g_free(united);
}

Source *union_source_open(const char *const *names, const UnionInput *inputs, guint count)
{
    static const SourceMethods methods = {.read = read_rows, .free = free_source};
    UnionSource *united = g_new0(UnionSource, 1);
    source_init(&united->source, &methods);
    united->source.names = g_strdupv((GStrv)names);
    united->source.column_count = g_strv_length((GStrv)names);
    united->inputs = g_memdup2(inputs, sizeof *inputs * count);
    united->readers = g_new0(Source *, count);
    united->input_count = count;
    united->places = g_new(int, united->source.column_count);
    return &united->source;
}

bool union_source_begin(Source *source, GError **error)
{
    UnionSource *united = (UnionSource *)source;
    for (guint i = 0; i < united->input_count; i++) {
        const UnionInput *input = &united->inputs[i];
        /* Making room for a new table may have moved one of the pages that are to be read. */
        sql_note(input->sql, sqlite3_db_cacheflush(input->sql->db));
        united->readers[i] =
            row_reader_open(input->sql, input->snapshot, (RowExcerpt){.rows = input->rows}, error);
        if (!united->readers[i])
            return false;
    }
    return true;
}
