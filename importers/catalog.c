#include "catalog.h"

#include "base/name.h"

static void table_file_clear(void *data)
{
    TableFile *file = data;
    if (file->state)
        file->format->free_state(file->state);
    g_free(file->path);
    g_strfreev(file->names);
}

static void table_file_unref(TableFile *file)
{
    g_rc_box_release_full(file, table_file_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableFile, table_file_unref)

static void item_free(void *data)
{
    Item *item = data;
    g_free(item->path);
    g_free(item->member);
    g_free(item->title);
    g_free(item->stem);
    g_clear_pointer(&item->file, table_file_unref);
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

static Item *add_item(GPtrArray *items, const char *path, const char *member)
{
    const char *shown = g_str_equal(path, "-") ? "standard input" : path;
    g_autofree char *title = member ? g_strdup_printf("%s (%s)", shown, member) : g_strdup(shown);
    Item *item = g_new(Item, 1);
    *item = (Item){g_strdup(path), g_strdup(member), g_utf8_make_valid(title, -1),
                   .stem = stem_of(path)};
    g_ptr_array_add(items, item);
    return item;
}

static void add_stream(GPtrArray *items, const char *path, const char *member)
{
    Item *item = add_item(items, path, member);
    item->is_stream = true;
    if (member) {
        g_free(item->stem);
        item->stem = stem_of(member);
    }
}

static bool is_clutter(const char *path)
{
    return g_regex_match_simple(
        "(^|/)(\\.[^/]+|~\\$[^/]*|__MACOSX/.*|thumbs\\.db|desktop\\.ini|"
        "(readme|license|licence)(\\.\\w+)?)$|\\.(md|fmt|lua)$|-(journal|wal|shm)$",
        path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void add_table(GPtrArray *items, TableFile *file, guint index)
{
    Item *item = add_item(items, file->path, file->names ? file->names[index] : NULL);
    item->file = g_rc_box_acquire(file);
    item->index = index;
    item->may_be_empty = file->format->has_sheets;
    item->is_one_of_many = file->format->names_single_table || (file->names && file->names[1]);
}

static bool list_tables(GPtrArray *items, const char *path, const InputFormat *format,
                        Selection selection, GError **error)
{
    g_autoptr(TableFile) file = g_rc_box_new(TableFile);
    *file = (TableFile){format, .path = g_strdup(path)};
    if (!format->list_tables) {
        add_table(items, file, 0);
        return true;
    }
    const char *wanted = format->has_sheets ? selection.sheet : selection.table;
    if (!format->list_tables(file, wanted != NULL, error))
        return false;
    const char *const *names = (const char *const *)file->names;
    int picked = wanted ? name_find(wanted, names) : -1;
    if (wanted && picked < 0) {
        g_autofree char *advice = name_advice(wanted, names);
        return fail(error, "has no %s named %s.%s", format->has_sheets ? "sheet" : "table", wanted,
                    advice);
    }
    for (int i = 0; names[i]; i++)
        if (!wanted || i == picked)
            add_table(items, file, (guint)i);
    return true;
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

static void list_members(GPtrArray *items, const char *path, GStrv members)
{
    qsort(members, g_strv_length(members), sizeof *members, compare_paths);
    g_autoptr(GHashTable) depths = index_depths((const char *const *)members);
    for (int i = 0; members[i]; i++)
        if (is_clutter(members[i]) || is_deeper_copy(depths, members[i]))
            add_item(items, path, members[i])->is_skipped = true;
        else
            add_stream(items, path, members[i]);
}

/* The format of a stream is found only when it is opened, since a pipe can be read only once. */
static bool list_file(GPtrArray *items, const char *path, Selection selection, GError **error)
{
    g_autoptr(Input) input = NULL;
    if (!g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !(input = input_open(path, NULL, NULL, error)))
        return false;
    if (!input || input_compression(input)) {
        add_stream(items, path, NULL);
        return true;
    }
    g_auto(GStrv) members = NULL;
    if (format_is_zip(input_head(input)) && !(members = input_list_members(path, error)))
        return false;
    const InputFormat *format =
        format_recognize((FileStart){input_head(input), (const char *const *)members});
    if (format->open_table)
        return list_tables(items, path, format, selection, error);
    if (!members)
        add_stream(items, path, NULL);
    else if (format->is_archive)
        list_members(items, path, members);
    else
        return fail(error, "%s", format->refusal);
    return true;
}

static bool has_table_from(const GPtrArray *items, guint first)
{
    for (guint i = first; i < items->len; i++)
        if (!((const Item *)items->pdata[i])->is_skipped)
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
        add_item(items, path, NULL)->failure = failure;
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
    const Item *first = items->pdata[0];
    bool has_names = first->file && first->file->names;
    bool has_sheets = has_names && first->file->format->has_sheets;
    bool lacks_sheets = selection.sheet && !has_sheets;
    bool lacks_tables = selection.table && (!has_names || has_sheets);
    if (first->failure || !(lacks_sheets || lacks_tables))
        return;
    g_ptr_array_set_size(items, 0);
    error_set(&add_item(items, path, NULL)->failure, "is not %s file, so %s has nothing to pick.",
              format_name_for_option(lacks_sheets), lacks_sheets ? "--sheet" : "--table");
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
            add_item(items, file, NULL)->is_skipped = true;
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
    const TableFile *file = items[done]->file;
    if (file && file->format->release_state && done + 1 < count && items[done + 1]->file != file)
        file->format->release_state(file->state);
}

Source *item_open(const Item *item, const ReadOptions *options, GError **error)
{
    if (item->failure) {
        g_propagate_error(error, g_error_copy(item->failure));
        return NULL;
    }
    if (item->source)
        return g_steal_pointer(item->source);
    if (item->file)
        return item->file->format->open_table(item->file, item->index, options, item->budget,
                                              error);
    g_autoptr(Input) input = input_open(item->path, item->member, item->budget->cancel, error);
    const InputFormat *format = input ? format_of_stream(input_head(input), error) : NULL;
    return format ? format->open_stream(g_steal_pointer(&input), options, error) : NULL;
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
    return item->is_stream ? digest_bytes(item) : digest_cells(item, options);
}
