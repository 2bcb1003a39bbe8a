#include "catalog.h"

#include "base/name.h"
#include "importers/sqlite/sqlite_source.h"
#include "importers/text/text_source.h"
#include "importers/xlsx/sheet.h"

static const char ZIP_SIGNATURE[] = "PK\3\4";
static const char EMPTY_ZIP_SIGNATURE[] = "PK\5\6";
static const char SQLITE_SIGNATURE[] = "SQLite format 3";

static void item_free(void *data)
{
    Item *item = data;
    g_free(item->path);
    g_free(item->member);
    g_free(item->title);
    g_free(item->stem);
    g_clear_pointer(&item->spreadsheet, spreadsheet_unref);
    g_clear_error(&item->failure);
    g_free(item);
}

static char *stem_of(const char *path)
{
    if (g_str_equal(path, "-"))
        return g_strdup("stdin");
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *valid = g_utf8_make_valid(base, -1);
    g_autoptr(GRegex) extensions = g_regex_new(
        "(?<=.)(\\.[a-z][a-z0-9]{0,6})?\\.(gz|zst|xz|bz2)$|(?<=.)\\.[a-z][a-z0-9]{0,6}$",
        G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    return g_regex_replace_literal(extensions, valid, -1, 0, "", 0, NULL);
}

static Item *add_item(GPtrArray *items, ItemKind kind, const char *path, const char *member)
{
    const char *shown = g_str_equal(path, "-") ? "standard input" : path;
    g_autofree char *title = member ? g_strdup_printf("%s (%s)", shown, member) : g_strdup(shown);
    Item *item = g_new(Item, 1);
    *item = (Item){kind, g_strdup(path), g_strdup(member), g_utf8_make_valid(title, -1),
                   .stem = stem_of(member && kind == ITEM_TEXT ? member : path)};
    g_ptr_array_add(items, item);
    return item;
}

static bool is_zip(Text head)
{
    return text_starts_with(head, ZIP_SIGNATURE) || text_starts_with(head, EMPTY_ZIP_SIGNATURE);
}

bool refuse_other_format(Text head, GError **error)
{
    if (text_starts_with(head, "\xD0\xCF\x11\xE0"))
        return fail(error, "is an old .xls workbook, or one with a password.\n"
                           "  Open it in Excel and save it as .xlsx, without a password.");
    if (is_zip(head) || text_starts_with(head, SQLITE_SIGNATURE))
        return fail(error, "is a zip, a workbook or a database, which cannot be read as a stream.\n"
                           "  Save or unpack it as a file of its own first.");
    if (text_starts_with(head, "\x1F\x8B"))
        return fail(error,
                    "is a gzip file inside another packed one.\n  Unpack the outer one first.");
    text_take(&head, "\uFEFF");
    if (text_starts_with(head, "%PDF-") || text_starts_with(head, "<?xml") ||
        text_starts_with(head, "<html") || text_starts_with(head, "<!DOCTYPE") ||
        text_starts_with(head, "<!doctype") || text_starts_with(head, "<table"))
        return fail(error, "is a PDF, XML or HTML document, not a table that assay reads.\n"
                           "  If Excel opens it, save it from there as .xlsx or CSV.");
    if (head.length > 262 && memcmp(head.bytes + 257, "ustar", 5) == 0 && !head.bytes[99])
        return fail(error, "is a tar archive.\n  Unpack it, and name the folder instead.");
    return true;
}

static bool is_clutter(const char *path)
{
    return g_regex_match_simple(
        "(^|/)(\\.[^/]+|~\\$[^/]*|__MACOSX/.*|thumbs\\.db|desktop\\.ini|"
        "(readme|license|licence)(\\.\\w+)?)$|\\.(md|fmt|lua)$|-(journal|wal|shm)$",
        path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Returns the index of the one that is wanted, -1 for all, or -2 if it is not there. */
static int select_name(const char *wanted, const char *const *names, const char *what,
                       GError **error)
{
    int index = wanted ? name_find(wanted, names) : -1;
    if (wanted && index < 0) {
        g_autofree char *advice = name_advice(wanted, names);
        error_set(error, "has no %s named %s.%s", what, wanted, advice);
        return -2;
    }
    return index;
}

static bool list_sheets(GPtrArray *items, const char *path, const char *wanted, GError **error)
{
    g_autoptr(Spreadsheet) spreadsheet = spreadsheet_open(path, error);
    if (!spreadsheet)
        return false;
    const char *const *names = (const char *const *)spreadsheet->sheet_names->pdata;
    int chosen = select_name(wanted, names, "sheet", error);
    for (int i = 0; names[i]; i++)
        if (chosen == -1 || chosen == i) {
            Item *item = add_item(items, ITEM_SHEET, path, names[i]);
            item->spreadsheet = spreadsheet_ref(spreadsheet);
            item->sheet_index = (guint)i;
            item->is_one_of_many = names[1] != NULL;
        }
    return chosen >= -1;
}

static bool list_tables(GPtrArray *items, const char *path, const char *wanted, GError **error)
{
    g_auto(GStrv) names = sqlite_list_tables(path, wanted != NULL, error);
    int chosen = names ? select_name(wanted, (const char *const *)names, "table", error) : -2;
    for (int i = 0; names && names[i]; i++)
        if (chosen == -1 || chosen == i)
            add_item(items, ITEM_SQLITE_TABLE, path, names[i])->is_one_of_many = true;
    return chosen >= -1;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static guint depth_of(const char *path)
{
    return text_count(text_of(path), text_of("/"));
}

/* By a file's name, one more than the least depth at which the zip has such a file. */
static GHashTable *index_depths(const char *const *members)
{
    GHashTable *depths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; members[i]; i++) {
        char *name = g_path_get_basename(members[i]);
        guint known = GPOINTER_TO_UINT(g_hash_table_lookup(depths, name));
        guint own = depth_of(members[i]) + 1;
        g_hash_table_insert(depths, name, GUINT_TO_POINTER(known ? MIN(known, own) : own));
    }
    return depths;
}

/* Like old/orders.csv beside orders.csv, which it would follow as the latest load. */
static bool is_deeper_copy(GHashTable *depths, const char *member)
{
    g_autofree char *name = g_path_get_basename(member);
    return depth_of(member) >= GPOINTER_TO_UINT(g_hash_table_lookup(depths, name));
}

static bool list_zip(GPtrArray *items, const char *path, const char *sheet, GError **error)
{
    g_auto(GStrv) members = input_list_members(path, error);
    const char *const *names = (const char *const *)members;
    if (!members)
        return false;
    if (spreadsheet_is_among(names))
        return list_sheets(items, path, sheet, error);
    if (g_strv_contains(names, "[Content_Types].xml") ||
        g_strv_contains(names, "META-INF/manifest.xml"))
        return fail(error, "is an office document, but no .xlsx workbook.\n"
                           "  If it is a spreadsheet, save it as .xlsx.");
    qsort(members, g_strv_length(members), sizeof *members, compare_paths);
    g_autoptr(GHashTable) depths = index_depths(names);
    for (int i = 0; members[i]; i++) {
        bool is_passed_over = is_clutter(members[i]) || is_deeper_copy(depths, members[i]);
        add_item(items, is_passed_over ? ITEM_PASSED_OVER : ITEM_TEXT, path, members[i]);
    }
    return true;
}

static bool list_file(GPtrArray *items, const char *path, Selection selection, GError **error)
{
    /* A pipe can be read only once, so it is not looked into. */
    if (!g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autoptr(Input) input = input_open(path, NULL, NULL, error);
        if (!input)
            return false;
        if (!input_compression(input) && is_zip(input_head(input)))
            return list_zip(items, path, selection.sheet, error);
        if (!input_compression(input) && text_starts_with(input_head(input), SQLITE_SIGNATURE))
            return list_tables(items, path, selection.table, error);
    }
    add_item(items, ITEM_TEXT, path, NULL);
    return true;
}

static bool has_table_from(const GPtrArray *items, guint first)
{
    for (guint i = first; i < items->len; i++)
        if (((const Item *)items->pdata[i])->kind != ITEM_PASSED_OVER)
            return true;
    return false;
}

/* Whatever goes wrong becomes an item, so that one bad file does not hide the others. */
static void close_listing(GPtrArray *items, guint first, const char *path, GError *failure)
{
    if (!failure && !has_table_from(items, first))
        error_set(&failure, g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? "is a folder with no file to read."
                                : "holds no table.");
    if (failure)
        add_item(items, ITEM_UNREADABLE, path, NULL)->failure = failure;
}

static void add_file(GPtrArray *items, const char *path, Selection selection)
{
    GError *failure = NULL;
    guint first = items->len;
    list_file(items, path, selection, &failure);
    close_listing(items, first, path, failure);
}

/* Only for a file that is named alone: a folder may well hold other kinds too. */
static void refuse_idle_selection(GPtrArray *items, const char *path, Selection selection)
{
    ItemKind kind = ((const Item *)items->pdata[0])->kind;
    bool lacks_sheets = selection.sheet && kind != ITEM_SHEET;
    if (kind == ITEM_UNREADABLE ||
        !(lacks_sheets || (selection.table && kind != ITEM_SQLITE_TABLE)))
        return;
    g_ptr_array_set_size(items, 0);
    error_set(&add_item(items, ITEM_UNREADABLE, path, NULL)->failure,
              "is no %s file, so %s has nothing to pick.", lacks_sheets ? ".xlsx" : "SQLite",
              lacks_sheets ? "--sheet" : "--table");
}

static GPtrArray *list_path(const char *path, Selection selection, bool (*is_own)(const char *path))
{
    GPtrArray *items = g_ptr_array_new_with_free_func(item_free);
    if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_DIR)) {
        add_file(items, path, selection);
        refuse_idle_selection(items, path, selection);
        return items;
    }
    GError *failure = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &failure);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(files, g_build_filename(path, name, NULL));
    g_ptr_array_sort(files, compare_paths);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        bool is_special =
            g_file_test(file, G_FILE_TEST_EXISTS) && !g_file_test(file, G_FILE_TEST_IS_REGULAR);
        if (is_special || is_clutter(file))
            add_item(items, ITEM_PASSED_OVER, file, NULL);
        else if (!is_own(file))
            add_file(items, file, selection);
    }
    close_listing(items, 0, path, failure);
    return items;
}

GPtrArray *catalog_list(const Budget *budget, const char *path, Selection selection,
                        bool (*is_own)(const char *path))
{
    GPtrArray *items = list_path(path, selection, is_own);
    for (guint i = 0; i < items->len; i++)
        ((Item *)items->pdata[i])->budget = budget;
    return items;
}

void items_move_on(Item *const *items, guint count, guint done)
{
    Spreadsheet *spreadsheet = items[done]->spreadsheet;
    if (spreadsheet && done + 1 < count && items[done + 1]->spreadsheet != spreadsheet)
        spreadsheet_unload(spreadsheet);
}

Source *item_open(const Item *item, const ReadOptions *options, GError **error)
{
    if (item->kind == ITEM_UNREADABLE) {
        g_propagate_error(error, g_error_copy(item->failure));
        return NULL;
    }
    if (item->kind == ITEM_OPEN)
        return g_steal_pointer(item->source);
    if (item->kind == ITEM_SHEET)
        return sheet_open(item->spreadsheet, item->sheet_index, options, item->budget, error);
    if (item->kind == ITEM_SQLITE_TABLE)
        return sqlite_source_open(item->path, item->member, error);
    g_autoptr(Input) input = input_open(item->path, item->member, item->budget->cancel, error);
    if (!input || !refuse_other_format(input_head(input), error))
        return NULL;
    return text_source_open(g_steal_pointer(&input), options, error);
}

/* The digest of text is that of its bytes, so it need not be parsed. */
static char *digest_bytes(const Item *item)
{
    const gsize size = 256 << 10;
    g_autoptr(Input) input = input_open(item->path, item->member, item->budget->cancel, NULL);
    g_autofree char *buffer = g_malloc(size);
    gssize count = input ? 1 : -1;
    while (count > 0)
        count = input_read(input, buffer, size, NULL);
    return count == 0 ? input_digest(input) : NULL;
}

static char *digest_cells(const Item *item, const ReadOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = item_open(item, options, &error);
    if (!source)
        return NULL;
    g_autoptr(Batch) batch =
        batch_new(source->column_count, batch_suitable_rows(source->column_count));
    for (; !source->is_drained; batch_reset(batch)) {
        if (!cancel_check(item->budget->cancel, &error) ||
            !source->methods->read(source, batch, &error))
            return NULL;
        if (source->totals)
            source->methods->settle_totals(source, false);
    }
    return g_strdup(source->digest);
}

char *item_digest(const Item *item, const ReadOptions *options)
{
    return item->kind == ITEM_TEXT ? digest_bytes(item) : digest_cells(item, options);
}
