/* The reader of stored pages. The input has three bytes of settings, and then the pages of a table
 * of rows, from its root on. The settings are the row count that the snapshot claims, a bit for
 * each wanted column, and the distance between wanted rows. seeds.py makes such inputs.
 *
 * If the reader takes the whole table and SQLite finds it intact, the two must agree. */
#include "drain.h"

#include "store/row_reader.h"

enum {
    SETTINGS_SIZE = 3,
    PAGE_SIZE = 512,
    ROOT_OFFSET = 2 * PAGE_SIZE, /* the schema and assay_column come first */
    COLUMN_COUNT = 3,
    HEADER_PAGE_COUNT_OFFSET = 28,
};

static void open_in_memory(Sql *sql)
{
    sqlite3 *db = NULL;
    sqlite3_open(":memory:", &db);
    sql_init(sql, db, "fuzz", NULL);
}

/* Returns the pages before the root. They are the least that the reader needs of a workbench. */
static const guint8 *first_pages(void)
{
    static guint8 *pages;
    if (pages)
        return pages;
    Sql sql;
    open_in_memory(&sql);
    sql_script(
        &sql,
        "PRAGMA page_size = %d;"
        "CREATE TABLE assay_column (snapshot_id, position, name, id, type, convention, declared_type, collation);"
        "INSERT INTO assay_column (snapshot_id, position, name) VALUES (1, 1, 'a'), (1, 2, 'b'), (1, 3, 'c');"
        "CREATE TABLE assay_rows_1 (a, b, c)",
        PAGE_SIZE);
    pages = sqlite3_serialize(sql.db, "main", NULL, 0);
    /* Without a page count in the header, SQLite goes by the size of the file. */
    memset(pages + HEADER_PAGE_COUNT_OFFSET, 0, sizeof(guint32));
    sql_clear(&sql);
    return pages;
}

static void append_field(GString *out, bool is_null, Text text)
{
    g_string_append_printf(out, "%d %" G_GSIZE_FORMAT " ", is_null, text.length);
    text_append(out, text);
}

/* Returns the cells that were read, or NULL if the reader refused the table. */
static GString *read_cells(Sql *sql, const Snapshot *snapshot, RowExcerpt excerpt)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = row_reader_open(sql, snapshot, excerpt, &error);
    g_assert_true(!source != !error);
    g_autoptr(Batch) batch = source ? batch_new(source->column_count, 3) : NULL;
    g_autoptr(GString) cells = g_string_new(NULL);
    while (source && !source->is_drained && source->methods->read(source, batch, &error)) {
        for (gsize row = 0; row < batch->row_count; row++)
            for (guint column = 0; column < batch->column_count; column++) {
                Cell cell = batch_column(batch, column)[row];
                g_assert_true(text_find_invalid(cell_text(cell)) == text_end(cell_text(cell)));
                append_field(cells, !cell.text, cell_text(cell));
            }
        batch_reset(batch);
    }
    return error ? NULL : g_steal_pointer(&cells);
}

static void compare_with_select(Sql *sql, const GString *cells)
{
    if (!sql_run(sql, "SELECT integrity_check = 'ok' FROM pragma_integrity_check('assay_rows_1')",
                 NULL))
        return;
    g_autoptr(Rows) rows = sql_rows(sql, "SELECT * FROM assay_rows_1", NULL);
    g_autoptr(GString) selected = g_string_new(NULL);
    for (guint i = 0; i < rows->count * COLUMN_COUNT; i++) {
        sqlite3_value *value = rows->values->pdata[i];
        g_assert_true(sqlite3_value_type(value) == SQLITE_NULL ||
                      sqlite3_value_type(value) == SQLITE_TEXT);
        append_field(selected, sqlite3_value_type(value) == SQLITE_NULL, value_text(value));
    }
    g_assert_true(sql->error || g_string_equal(selected, cells));
}

static void read_excerpt(Sql *sql, const Snapshot *snapshot, guint column_bits, guint distance)
{
    guint columns[COLUMN_COUNT];
    guint count = 0;
    for (guint i = 0; i < COLUMN_COUNT; i++)
        if (column_bits >> i & 1)
            columns[count++] = i;
    g_autofree RowSet *rows = row_set_new(snapshot->row_count);
    for (gsize row = distance; row < snapshot->row_count; row += distance + 1)
        row_set_put(rows, row, true);
    G_GNUC_UNUSED g_autoptr(GString) cells =
        read_cells(sql, snapshot, (RowExcerpt){count ? columns : NULL, count, rows});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size <= SETTINGS_SIZE)
        return 0;
    gsize table_size = size - SETTINGS_SIZE;
    gsize file_size = ROOT_OFFSET + (table_size + PAGE_SIZE - 1) / PAGE_SIZE * PAGE_SIZE;
    g_autofree guint8 *file = memcpy(g_malloc0(file_size), first_pages(), ROOT_OFFSET);
    memcpy(file + ROOT_OFFSET, data + SETTINGS_SIZE, table_size);

    Sql sql;
    open_in_memory(&sql);
    sqlite3_deserialize(sql.db, "main", file, (gint64)file_size, (gint64)file_size,
                        SQLITE_DESERIALIZE_READONLY);
    sql_script(&sql, "PRAGMA cell_size_check = ON; BEGIN; PRAGMA user_version");
    Snapshot snapshot = {.id = 1, .rows_table = "assay_rows_1", .row_count = data[0]};
    read_excerpt(&sql, &snapshot, data[1], data[2]);
    g_autoptr(GString) cells = read_cells(&sql, &snapshot, (RowExcerpt){0});
    if (cells)
        compare_with_select(&sql, cells);
    sql_clear(&sql);
    return 0;
}
