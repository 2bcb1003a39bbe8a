/* Follows https://www.sqlite.org/fileformat2.html. The table is one interior page over a run of
 * leaves, or a single leaf. A record too large for a leaf gets one to itself, and overflow pages.
 */
#include "page_image.h"

#include "pages.h"

enum {
    MAX_LOCAL = PARCEL_PAGE_SIZE - 35,
    OVERFLOW_ROOM = PARCEL_PAGE_SIZE - PAGE_POINTER,
    LONGEST_SHORT_TEXT = (0x7F - FIRST_TEXT_TYPE) / 2, /* whose type takes one byte */
};

/* The bytes of one row's record. */
typedef struct {
    guint32 header;
    guint32 total;
} RecordSize;

struct PageImage {
    GByteArray *pages; /* from the root on, and then CELL_PADDING */
    guint page_count;
    GArray *sizes;  /* of RecordSize */
    GArray *leaves; /* of Leaf */
};

typedef struct {
    guint32 page;
    guint32 last_row;
} Leaf;

/* The rows being packed. */
typedef struct {
    const Cell *const *columns;
    guint column_count;
    const RecordSize *sizes;
} Table;

PageImage *page_image_new(void)
{
    PageImage *page_image = g_new(PageImage, 1);
    *page_image = (PageImage){g_byte_array_new(), 0, g_array_new(false, true, sizeof(RecordSize)),
                              g_array_new(false, false, sizeof(Leaf))};
    return page_image;
}

void page_image_shrink(PageImage *page_image)
{
    g_byte_array_unref(page_image->pages);
    page_image->pages = g_byte_array_new();
}

void page_image_free(PageImage *page_image)
{
    g_byte_array_unref(page_image->pages);
    g_array_unref(page_image->sizes);
    g_array_unref(page_image->leaves);
    g_free(page_image);
}

static inline guint32 varint_size(guint32 value)
{
    return 1U + (value >= 1 << 7) + (value >= 1 << 14) + (value >= 1 << 21) + (value >= 1 << 28);
}

static inline guint8 *put_varint(guint8 *out, guint32 value)
{
    if (G_UNLIKELY(value > 0x7F))
        for (guint32 shift = 7 * (varint_size(value) - 1); shift; shift -= 7)
            *out++ = (guint8)(0x80 | value >> shift);
    *out++ = value & 0x7F;
    return out;
}

static inline void put_big_endian(guint8 *out, gsize value, int size)
{
    for (int i = 0; i < size; i++)
        out[i] = (guint8)(value >> 8 * (size - 1 - i));
}

static inline guint32 serial_type(Cell cell)
{
    return cell.text ? FIRST_TEXT_TYPE + 2 * cell.length : 0;
}

static void measure_records(RecordSize *sizes, const Table *table, gsize row_count)
{
    for (guint column = 0; column < table->column_count; column++) {
        const Cell *cells = table->columns[column];
        for (gsize row = 0; row < row_count; row++) {
            sizes[row].total += cells[row].length;
            if (G_UNLIKELY(cells[row].length > LONGEST_SHORT_TEXT))
                sizes[row].header += varint_size(serial_type(cells[row])) - 1;
        }
    }
    for (gsize row = 0; row < row_count; row++) {
        /* The header's size counts the bytes that state it. */
        guint32 types = sizes[row].header + table->column_count;
        sizes[row].header = types + varint_size(types + varint_size(types));
        sizes[row].total += sizes[row].header;
    }
}

/* May scribble on CELL_PADDING bytes past the record. */
static inline guint8 *put_record(guint8 *out, const Table *table, gsize row)
{
    guint8 *body = out + table->sizes[row].header;
    guint8 *header = put_varint(out, table->sizes[row].header);
    const Cell *const *columns = table->columns;
    for (guint column = 0, count = table->column_count; column < count; column++) {
        Cell cell = columns[column][row];
        header = put_varint(header, serial_type(cell));
        if (cell.text)
            body = (guint8 *)copy_padded((char *)body, (Text){cell.text, cell.length});
    }
    return body;
}

static guint8 *page_at(const PageImage *page_image, guint index)
{
    return page_image->pages->data + (gsize)index * PARCEL_PAGE_SIZE;
}

/* Returns the first of them. */
static guint8 *add_pages(PageImage *page_image, guint count)
{
    page_image->page_count += count;
    g_byte_array_set_size(page_image->pages,
                          page_image->page_count * PARCEL_PAGE_SIZE + CELL_PADDING);
    return page_at(page_image, page_image->page_count - count);
}

static guint32 newest_page(const PageImage *page_image)
{
    return PARCEL_ROOT_PAGE + page_image->page_count - 1;
}

static void put_page_header(guint8 *header, int kind, gsize cell_count, gsize content_start)
{
    memset(header, 0, LEAF_HEADER);
    header[0] = (guint8)kind;
    put_big_endian(header + 3, cell_count, 2);
    put_big_endian(header + 5, content_start, 2);
}

static gsize cell_size(const Table *table, gsize row, gsize local)
{
    return varint_size(table->sizes[row].total) + varint_size((guint32)row) + local;
}

static guint8 *put_cell_start(guint8 *out, const Table *table, gsize row)
{
    return put_varint(put_varint(out, table->sizes[row].total), (guint32)row);
}

/* Fills a page, whose header is at `header`, from row `first` on. Returns the next row. */
static gsize fill_leaf(guint8 *page, guint8 *header, const Table *table, gsize first,
                       gsize row_count)
{
    gsize start = PARCEL_PAGE_SIZE;
    gsize pointers_end = (gsize)(header - page) + LEAF_HEADER;
    gsize end = first;
    for (; end < row_count && table->sizes[end].total <= MAX_LOCAL; end++) {
        gsize size = cell_size(table, end, table->sizes[end].total);
        if (pointers_end + CELL_POINTER + size > start)
            break;
        pointers_end += CELL_POINTER;
        start -= size;
    }
    put_page_header(header, LEAF_PAGE, end - first, start);
    guint8 *out = page + start;
    for (gsize row = first; row < end; row++) {
        put_big_endian(header + LEAF_HEADER + (row - first) * CELL_POINTER, (gsize)(out - page),
                       CELL_POINTER);
        out = put_record(put_cell_start(out, table, row), table, row);
    }
    return end;
}

/* The record is written where its overflow pages begin, and then spread over them from its end. */
static void add_overflowing_row(PageImage *page_image, const Table *table, gsize row)
{
    gsize total = table->sizes[row].total;
    gsize local = page_local_size(total, PARCEL_PAGE_SIZE);
    guint32 leaf_number = newest_page(page_image);
    guint overflow_count = (guint)((total - local + OVERFLOW_ROOM - 1) / OVERFLOW_ROOM);
    guint8 *leaf = add_pages(page_image, overflow_count) - PARCEL_PAGE_SIZE;
    guint8 *overflow = leaf + PARCEL_PAGE_SIZE;
    put_record(overflow - local, table, row);
    for (gsize i = overflow_count; i-- > 0;) {
        guint8 *page = overflow + i * PARCEL_PAGE_SIZE;
        memmove(page + PAGE_POINTER, overflow + i * OVERFLOW_ROOM, OVERFLOW_ROOM);
        put_big_endian(page, i + 1 < overflow_count ? leaf_number + i + 2 : 0, PAGE_POINTER);
    }
    memmove(overflow - PAGE_POINTER - local, overflow - local, local);
    put_big_endian(overflow - PAGE_POINTER, leaf_number + 1, PAGE_POINTER);

    gsize start = PARCEL_PAGE_SIZE - cell_size(table, row, local) - PAGE_POINTER;
    put_page_header(leaf, LEAF_PAGE, 1, start);
    put_big_endian(leaf + LEAF_HEADER, start, CELL_POINTER);
    put_cell_start(leaf + start, table, row);
}

static void fill_root(PageImage *page_image)
{
    const Leaf *leaves = (const Leaf *)page_image->leaves->data;
    gsize cell_count = page_image->leaves->len - 1;
    guint8 *root = page_at(page_image, 0);
    gsize start = PARCEL_PAGE_SIZE;
    for (gsize i = 0; i < cell_count; i++) {
        start -= PAGE_POINTER + varint_size(leaves[i].last_row);
        put_big_endian(root + INTERIOR_HEADER + i * CELL_POINTER, start, CELL_POINTER);
        put_big_endian(root + start, leaves[i].page, PAGE_POINTER);
        put_varint(root + start + PAGE_POINTER, leaves[i].last_row);
    }
    put_page_header(root, INTERIOR_PAGE, cell_count, start);
    put_big_endian(root + LEAF_HEADER, leaves[cell_count].page, PAGE_POINTER);
}

void page_image_pack(PageImage *page_image, const Cell *const *columns, guint column_count,
                     gsize row_count)
{
    g_array_set_size(g_array_set_size(page_image->sizes, 0), (guint)row_count);
    g_array_set_size(page_image->leaves, 0);
    Table table = {columns, column_count, (const RecordSize *)page_image->sizes->data};
    measure_records((RecordSize *)page_image->sizes->data, &table, row_count);

    page_image->page_count = 0;
    add_pages(page_image, 1);
    for (gsize row = 0; row < row_count;) {
        guint8 *page = add_pages(page_image, 1);
        Leaf leaf = {.page = newest_page(page_image)};
        if (table.sizes[row].total > MAX_LOCAL)
            add_overflowing_row(page_image, &table, row++);
        else
            row = fill_leaf(page, page, &table, row, row_count);
        leaf.last_row = (guint32)row - 1;
        g_array_append_val(page_image->leaves, leaf);
    }
    g_assert(newest_page(page_image) <= PARCEL_LAST_PAGE);
    fill_root(page_image);
}

const guint8 *page_image_page(const PageImage *page_image, guint64 number)
{
    /* An interior page may not have just one child, so a lone leaf stands in for the root. */
    if (number == PARCEL_ROOT_PAGE && page_image->leaves->len == 1)
        number++;
    bool exists = number >= PARCEL_ROOT_PAGE && number <= newest_page(page_image);
    return exists ? page_at(page_image, (guint)number - PARCEL_ROOT_PAGE) : NULL;
}

guint page_image_page_count(const PageImage *page_image)
{
    return page_image->page_count - (page_image->leaves->len == 1);
}

guint8 *page_image_first_page(guint column_count)
{
    /* Page size 65536, file format 1, nothing reserved, and the fixed payload fractions. */
    static const guint8 start[] = "SQLite format 3\0\0\1\1\1\0\100\40\40";
    enum {
        SCHEMA_FORMAT_AT = 44,
        SCHEMA_FORMAT = 4,
        ENCODING_AT = 56,
        UTF8 = 1,
        SCHEMA_COLUMNS = 5
    };
    guint8 *page = g_malloc0(PARCEL_PAGE_SIZE + CELL_PADDING);
    memcpy(page, start, sizeof start);
    put_big_endian(page + SCHEMA_FORMAT_AT, SCHEMA_FORMAT, 4);
    put_big_endian(page + ENCODING_AT, UTF8, 4);

    g_autoptr(GString) create = g_string_new("CREATE TABLE parcel (");
    for (guint i = 0; i < column_count; i++)
        g_string_append_printf(create, "c%u TEXT%c", i, i + 1 < column_count ? ',' : ')');
    /* SQLite reads the root page's number as text, so it may be stored so. */
    static const char words[SCHEMA_COLUMNS - 1][CELL_PADDING] = {"table", "parcel", "parcel", "2"};
    Cell cells[SCHEMA_COLUMNS];
    const Cell *columns[SCHEMA_COLUMNS];
    for (int i = 0; i < SCHEMA_COLUMNS; i++) {
        const char *text = i < SCHEMA_COLUMNS - 1 ? words[i] : create->str;
        cells[i] = (Cell){text, (guint32)strlen(text), true};
        columns[i] = &cells[i];
    }
    RecordSize size = {0};
    Table schema = {columns, SCHEMA_COLUMNS, &size};
    measure_records(&size, &schema, 1);
    fill_leaf(page, page + FILE_HEADER, &schema, 0, 1);
    return page;
}
