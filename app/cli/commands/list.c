#include "cli/command.h"
#include "cli/print/grid.h"
#include "store/reports.h"

static const char *holdings(Row load)
{
    if (!row_has(load, "rows_table"))
        return row_has(load, "imported_from") ? "SSIS profile" : "profile";
    return row_has(load, "profiled_at") ? "rows, profile" : "rows";
}

static const char *source_of(Row load)
{
    return row_text(load, row_has(load, "imported_from") ? "imported_from" : "source").bytes;
}

/* The end of a path, from so many separators back. */
static const char *path_ending(const char *path, guint parts)
{
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != G_DIR_SEPARATOR || --parts))
        start--;
    return start;
}

/* Maps each source to the shortest ending of its path that no other source has, like
 * "eu/sales.csv". Both are borrowed from the rows. */
static GHashTable *shorten_sources(const Rows *loads)
{
    GHashTable *endings = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) waiting = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < loads->count; i++)
        g_hash_table_add(waiting, (char *)source_of((Row){loads, i}));
    for (guint parts = 1; g_hash_table_size(waiting); parts++) {
        guint count = 0;
        g_autofree const char **paths =
            (const char **)g_hash_table_get_keys_as_array(waiting, &count);
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < count; i++)
            if (!g_hash_table_add(seen, (char *)path_ending(paths[i], parts)))
                g_hash_table_add(shared, (char *)path_ending(paths[i], parts));
        for (guint i = 0; i < count; i++)
            if (!g_hash_table_contains(shared, path_ending(paths[i], parts))) {
                g_hash_table_insert(endings, (char *)paths[i],
                                    (char *)path_ending(paths[i], parts));
                g_hash_table_remove(waiting, paths[i]);
            }
    }
    return endings;
}

static void print_table(const Terminal *terminal, const Rows *loads)
{
    g_autoptr(Grid) grid = grid_new(terminal, "ffrrllf", 0);
    grid_add_headings(grid, "load,label,rows,columns,holds,loaded (UTC),source");
    g_autoptr(GHashTable) endings = shorten_sources(loads);
    for (guint i = 0; i < loads->count; i++) {
        Row load = {loads, i};
        const char *source = row_has(load, "isolation")
                                 ? source_of(load)
                                 : g_hash_table_lookup(endings, source_of(load));
        g_autofree char *time = g_strdelimit(
            g_strndup(row_text(load, "loaded_at").bytes, strlen("2027-01-02 03:04")), "T", ' ');
        grid_addf(grid, STYLE_STRONG, "%s@%s", row_string(load, "dataset"),
                  row_string(load, "version"));
        grid_add(grid, STYLE_PLAIN, row_text(load, "label"));
        grid_add(
            grid, STYLE_PLAIN,
            text_of(row_has(load, "row_count") ? COUNT_TEXT(row_count(load, "row_count")) : "?"));
        grid_add(grid, STYLE_PLAIN, text_of(COUNT_TEXT(row_count(load, "column_count"))));
        grid_addf(grid, STYLE_PLAIN, "%s%s", row_count(load, "is_sample") ? "sample: " : "",
                  holdings(load));
        grid_add(grid, STYLE_PLAIN, text_of(time));
        grid_add(grid, STYLE_FAINT, text_of(source));
    }
    grid_print(grid);
}

static ExitCode run(Call *call, GError **error)
{
    Sql *sql = call_open_workbench(call, false, error);
    const char *dataset = call->arguments[0];
    g_autoptr(Snapshot) named = sql && dataset ? snapshot_find(sql, dataset, error) : NULL;
    if (!sql || (dataset && !named))
        return EXIT_FAILED;
    g_autoptr(Rows) loads = report_loads(sql, named ? named->dataset : NULL);
    if (sql->error)
        return call_conclude(call, error);
    if (call->output.format != FORMAT_TABLE)
        print_rows(&call->output, loads);
    else if (loads->count)
        print_table(&call->output.terminal, loads);
    else
        session_notice(call->session, "%s holds no dataset.", sql->title);
    return EXIT_DONE;
}

const Command LIST_COMMAND = {
    .name = "list",
    .usage = "[DATASET]",
    .max_arguments = 1,
    .options = OPTIONS_OUTPUT,
    .summary = "List the loads that the workbench holds",
    .details = "With a dataset's name, only its loads.",
    .examples = "assay list\n"
                "assay list orders --format json",
    .run = run,
};
