#include "drain.h"

#include "importers/input_table.h"

#include <sys/mman.h>
#include <unistd.h>

const char *memory_file(int slot, Text bytes)
{
    static int files[2];
    static char paths[2][32];
    if (!files[slot]) {
        files[slot] = memfd_create("fuzz", 0);
        g_snprintf(paths[slot], sizeof paths[slot], "/proc/self/fd/%d", files[slot]);
    }
    if (ftruncate(files[slot], 0) != 0 || pwrite(files[slot], bytes.bytes, bytes.length, 0) < 0)
        g_error("cannot write the input");
    return paths[slot];
}

Text take_part(Text *text, char separator)
{
    const char *end = memchr(text->bytes, separator, text->length);
    Text part = text_between(text->bytes, end ? end : text_end(*text));
    *text = text_between(end ? end + 1 : text_end(*text), text_end(*text));
    return part;
}

static void check_batch(const Batch *batch, guint64 *last_line)
{
    for (guint column = 0; column < batch->column_count; column++)
        for (gsize row = 0; row < batch->row_count; row++) {
            Text text = cell_text(batch_column(batch, column)[row]);
            g_assert_true(text_find_invalid(text) == text_end(text));
        }
    for (guint i = 0; i < batch->skipped->len; i++) {
        g_assert_cmpuint(g_array_index(batch->skipped, Skipped, i).line, >, *last_line);
        *last_line = g_array_index(batch->skipped, Skipped, i).line;
    }
}

static bool is_never_own(const char *path)
{
    return !path;
}

void drain(const char *path, const ReadOptions *options)
{
    Budget budget = {.limit = G_MAXSIZE};
    g_autoptr(GPtrArray) items = input_table_list(&budget, path, (TableSelection){0}, is_never_own);
    for (guint i = 0; i < items->len; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Source) source = input_table_open(items->pdata[i], options, &error);
        g_assert_true(!source != !error);
        g_autoptr(Batch) batch = source ? batch_new(source->column_count, 3) : NULL;
        guint64 last_line = 0;
        while (source && !source->is_drained && source->methods->read(source, batch, &error)) {
            check_batch(batch, &last_line);
            batch_reset(batch);
            if (source->totals)
                source->methods->decide_totals(source, last_line % 2);
        }
    }
}
