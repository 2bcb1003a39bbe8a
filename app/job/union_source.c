#include "union_source.h"

#include "base/name.h"
#include "store/row_reader.h"

typedef struct {
    Source source;
    Strand *strands;
    Source **readers; /* by strand */
    guint strand_count;
    guint current;
    gsize row;    /* of the current strand, after the last one amended */
    int *places;  /* by column, where that strand has it */
    Batch *batch; /* of its own rows; NULL before its first */
} Splice;

static void begin_strand(Splice *splice, const Source *strand, const Batch *model)
{
    g_autoptr(GHashTable) places = name_index_new((const char *const *)strand->names);
    for (guint i = 0; i < splice->source.column_count; i++)
        splice->places[i] = name_index_find(places, splice->source.names[i]);
    splice->batch = batch_new(strand->column_count, model->capacity);
    splice->batch->max_bytes = model->max_bytes;
    splice->row = 0;
}

static bool splice_read(Source *source, Batch *batch, GError **error)
{
    Splice *splice = (Splice *)source;
    const Strand *strand = &splice->strands[splice->current];
    Source *reader = splice->readers[splice->current];
    if (!splice->batch)
        begin_strand(splice, reader, batch);
    Batch *own = splice->batch;
    batch_reset(own);
    if (!reader->methods->read(reader, own, error))
        return false;
    batch->byte_count = own->byte_count;
    for (guint i = 0; i < own->buffers->len; i++)
        batch_hold(batch, own->buffers->pdata[i]);
    for (guint column = 0; column < source->column_count; column++) {
        gsize size = sizeof(Cell) * own->row_count;
        if (splice->places[column] < 0)
            memset(batch_column(batch, column), 0, size);
        else
            memcpy(batch_column(batch, column), batch_column(own, (guint)splice->places[column]),
                   size);
    }
    while (strand->amend && batch->row_count < own->row_count) {
        gsize row = strand->rows ? row_set_next(strand->rows, splice->row) : splice->row;
        splice->row = row + 1;
        batch->row_count++;
        strand->amend(strand->context, batch, row);
    }
    batch->row_count = own->row_count;
    /* Strands differ too much in length for a share of them to foretell the count of rows. */
    source->fraction_read = splice->strand_count == 1 ? reader->fraction_read : 0;
    if (reader->is_drained) {
        g_clear_pointer(&splice->batch, batch_free);
        source->is_drained = ++splice->current == splice->strand_count;
    }
    return true;
}

static void splice_free(Source *source)
{
    Splice *splice = (Splice *)source;
    for (guint i = 0; i < splice->strand_count; i++)
        g_clear_pointer(&splice->readers[i], source_free);
    g_clear_pointer(&splice->batch, batch_free);
    g_free(splice->strands);
    g_free(splice->readers);
    g_free(splice->places);
    g_free(splice);
}

Source *splice_open(const char *const *names, const Strand *strands, guint count)
{
    static const SourceMethods methods = {.read = splice_read, .free = splice_free};
    Splice *splice = g_new0(Splice, 1);
    source_init(&splice->source, &methods);
    splice->source.names = g_strdupv((GStrv)names);
    splice->source.column_count = g_strv_length((GStrv)names);
    splice->strands = g_memdup2(strands, sizeof *strands * count);
    splice->readers = g_new0(Source *, count);
    splice->strand_count = count;
    splice->places = g_new(int, splice->source.column_count);
    return &splice->source;
}

bool splice_begin(Source *source, GError **error)
{
    Splice *splice = (Splice *)source;
    for (guint i = 0; i < splice->strand_count; i++) {
        const Strand *strand = &splice->strands[i];
        /* Making room for a new table may have moved one of the pages that are to be read. */
        sql_note(strand->sql, sqlite3_db_cacheflush(strand->sql->db));
        splice->readers[i] =
            row_reader_open(strand->sql, strand->snapshot, (Excerpt){.rows = strand->rows}, error);
        if (!splice->readers[i])
            return false;
    }
    return true;
}
