/* Follows https://www.sqlite.org/fileformat2.html. The table is one interior page over a run of
 * leaves, or a single leaf. A record too large for a leaf gets one to itself, and overflow pages.
 */
#include "page_image.h"

#include "page_format.h"

enum {
    MAX_LOCAL = IMAGE_PAGE_SIZE - 35,
    OVERFLOW_CAPACITY = IMAGE_PAGE_SIZE - PAGE_POINTER,
    MAX_SHORT_TEXT =
        (0x7F - FIRST_TEXT_TYPE) / 2, /* the longest text whose serial type takes one byte */
};

/* The size of one row's record, in bytes. */
typedef struct {
    guint32 header;
    guint32 total;
} RecordSize;

struct PageImage {
    GByteArray *pages; /* the pages from the root on, and then CELL_PADDING bytes */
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
} PackedRows;

PageImage *page_image_new(void)
{
    PageImage *image = g_new(PageImage, 1);
    *image = (PageImage){g_byte_array_new(), 0, g_array_new(false, true, sizeof(RecordSize)),
                         g_array_new(false, false, sizeof(Leaf))};
    return image;
}

void page_image_shrink(PageImage *image)
{
    g_byte_array_unref(image->pages);
    image->pages = g_byte_array_new();
}

void page_image_free(PageImage *image)
{
    g_byte_array_unref(image->pages);
    g_array_unref(image->sizes);
    g_array_unref(image->leaves);
    g_free(image);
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

static void measure_records(RecordSize *sizes, const PackedRows *rows, gsize row_count)
{
    for (guint column = 0; column < rows->column_count; column++) {
        const Cell *cells = rows->columns[column];
        for (gsize row = 0; row < row_count; row++) {
            sizes[row].total += cells[row].length;
            if (G_UNLIKELY(cells[row].length > MAX_SHORT_TEXT))
                sizes[row].header += varint_size(serial_type(cells[row])) - 1;
        }
    }
    for (gsize row = 0; row < row_count; row++) {
        /* The header's size counts the bytes that state it. */
        guint32 types = sizes[row].header + rows->column_count;
        sizes[row].header = types + varint_size(types + varint_size(types));
        sizes[row].total += sizes[row].header;
    }
}

/* Returns the end of the record. It may overwrite CELL_PADDING bytes after that. */
static inline guint8 *put_record(guint8 *out, const PackedRows *rows, gsize row)
{
    guint8 *body = out + rows->sizes[row].header;
    guint8 *header = put_varint(out, rows->sizes[row].header);
    const Cell *const *columns = rows->columns;
    for (guint column = 0, count = rows->column_count; column < count; column++) {
        Cell cell = columns[column][row];
        header = put_varint(header, serial_type(cell));
        if (cell.text)
            body = (guint8 *)copy_padded((char *)body, (Text){cell.text, cell.length});
    }
    return body;
}

static guint8 *page_at(const PageImage *image, guint index)
{
    return image->pages->data + (gsize)index * IMAGE_PAGE_SIZE;
}

/* Adds pages at the end, and returns the first of them. */
static guint8 *add_pages(PageImage *image, guint count)
{
    image->page_count += count;
    g_byte_array_set_size(image->pages, image->page_count * IMAGE_PAGE_SIZE + CELL_PADDING);
    return page_at(image, image->page_count - count);
}

static guint32 newest_page(const PageImage *image)
{
    return IMAGE_ROOT_PAGE + image->page_count - 1;
}

static void put_page_header(guint8 *header, int kind, gsize cell_count, gsize content_start)
{
    memset(header, 0, LEAF_HEADER);
    header[0] = (guint8)kind;
    put_big_endian(header + 3, cell_count, 2);
    put_big_endian(header + 5, content_start, 2);
}

static gsize cell_size(const PackedRows *rows, gsize row, gsize local)
{
    return varint_size(rows->sizes[row].total) + varint_size((guint32)row) + local;
}

static guint8 *put_cell_start(guint8 *out, const PackedRows *rows, gsize row)
{
    return put_varint(put_varint(out, rows->sizes[row].total), (guint32)row);
}

/* Fills a page, whose header is at `header`, from row `first` on. Returns the next row. */
static gsize fill_leaf(guint8 *page, guint8 *header, const PackedRows *rows, gsize first,
                       gsize row_count)
{
    gsize start = IMAGE_PAGE_SIZE;
    gsize pointers_end = (gsize)(header - page) + LEAF_HEADER;
    gsize end = first;
    for (; end < row_count && rows->sizes[end].total <= MAX_LOCAL; end++) {
        gsize size = cell_size(rows, end, rows->sizes[end].total);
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
        out = put_record(put_cell_start(out, rows, row), rows, row);
    }
    return end;
}

/* Adds a row that needs overflow pages to the newest page. The record is first written in one
 * piece, and then moved apart from its end to make room for the page pointers. */
static void add_overflowing_row(PageImage *image, const PackedRows *rows, gsize row)
{
    gsize total = rows->sizes[row].total;
    gsize local = page_local_size(total, IMAGE_PAGE_SIZE);
    guint32 leaf_number = newest_page(image);
    guint overflow_count = (guint)((total - local + OVERFLOW_CAPACITY - 1) / OVERFLOW_CAPACITY);
    guint8 *leaf = add_pages(image, overflow_count) - IMAGE_PAGE_SIZE;
    guint8 *overflow = leaf + IMAGE_PAGE_SIZE;
    put_record(overflow - local, rows, row);
    for (gsize i = overflow_count; i-- > 0;) {
        guint8 *page = overflow + i * IMAGE_PAGE_SIZE;
        memmove(page + PAGE_POINTER, overflow + i * OVERFLOW_CAPACITY, OVERFLOW_CAPACITY);
        put_big_endian(page, i + 1 < overflow_count ? leaf_number + i + 2 : 0, PAGE_POINTER);
    }
    memmove(overflow - PAGE_POINTER - local, overflow - local, local);
    put_big_endian(overflow - PAGE_POINTER, leaf_number + 1, PAGE_POINTER);

    gsize start = IMAGE_PAGE_SIZE - cell_size(rows, row, local) - PAGE_POINTER;
    put_page_header(leaf, LEAF_PAGE, 1, start);
    put_big_endian(leaf + LEAF_HEADER, start, CELL_POINTER);
    put_cell_start(leaf + start, rows, row);
}

static void fill_root(PageImage *image)
{
    const Leaf *leaves = (const Leaf *)image->leaves->data;
    gsize cell_count = image->leaves->len - 1;
    guint8 *root = page_at(image, 0);
    gsize start = IMAGE_PAGE_SIZE;
    for (gsize i = 0; i < cell_count; i++) {
        start -= PAGE_POINTER + varint_size(leaves[i].last_row);
        put_big_endian(root + INTERIOR_HEADER + i * CELL_POINTER, start, CELL_POINTER);
        put_big_endian(root + start, leaves[i].page, PAGE_POINTER);
        put_varint(root + start + PAGE_POINTER, leaves[i].last_row);
    }
    put_page_header(root, INTERIOR_PAGE, cell_count, start);
    put_big_endian(root + LEAF_HEADER, leaves[cell_count].page, PAGE_POINTER);
}

void page_image_pack(PageImage *image, const Cell *const *columns, guint column_count,
                     gsize row_count)
{
    g_array_set_size(g_array_set_size(image->sizes, 0), (guint)row_count);
    g_array_set_size(image->leaves, 0);
    PackedRows rows = {columns, column_count, (const RecordSize *)image->sizes->data};
    measure_records((RecordSize *)image->sizes->data, &rows, row_count);

    image->page_count = 0;
    add_pages(image, 1);
    for (gsize row = 0; row < row_count;) {
        guint8 *page = add_pages(image, 1);
        Leaf leaf = {.page = newest_page(image)};
        if (rows.sizes[row].total > MAX_LOCAL)
            add_overflowing_row(image, &rows, row++);
        else
            row = fill_leaf(page, page, &rows, row, row_count);
        leaf.last_row = (guint32)row - 1;
        g_array_append_val(image->leaves, leaf);
    }
    g_assert(newest_page(image) <= IMAGE_LAST_PAGE);
    fill_root(image);
}

const guint8 *page_image_page(const PageImage *image, guint64 number)
{
    /* An interior page may not have just one child, so a lone leaf stands in for the root. */
    if (number == IMAGE_ROOT_PAGE && image->leaves->len == 1)
        number++;
    bool exists = number >= IMAGE_ROOT_PAGE && number <= newest_page(image);
    return exists ? page_at(image, (guint)number - IMAGE_ROOT_PAGE) : NULL;
}

guint page_image_page_count(const PageImage *image)
{
    return image->page_count - (image->leaves->len == 1);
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
    guint8 *page = g_malloc0(IMAGE_PAGE_SIZE + CELL_PADDING);
    memcpy(page, start, sizeof start);
    put_big_endian(page + SCHEMA_FORMAT_AT, SCHEMA_FORMAT, 4);
    put_big_endian(page + ENCODING_AT, UTF8, 4);

    g_autoptr(GString) create = g_string_new("CREATE TABLE image (");
    for (guint i = 0; i < column_count; i++)
        g_string_append_printf(create, "c%u TEXT%c", i, i + 1 < column_count ? ',' : ')');
    /* SQLite reads the root page's number as text, so it may be stored so. */
    static const char words[SCHEMA_COLUMNS - 1][CELL_PADDING] = {"table", "image", "image", "2"};
    Cell cells[SCHEMA_COLUMNS];
    const Cell *columns[SCHEMA_COLUMNS];
    for (int i = 0; i < SCHEMA_COLUMNS; i++) {
        const char *text = i < SCHEMA_COLUMNS - 1 ? words[i] : create->str;
        cells[i] = (Cell){text, (guint32)strlen(text), true};
        columns[i] = &cells[i];
    }
    RecordSize size = {0};
    PackedRows schema = {columns, SCHEMA_COLUMNS, &size};
    measure_records(&size, &schema, 1);
    fill_leaf(page, page + FILE_HEADER, &schema, 0, 1);
    return page;
}
