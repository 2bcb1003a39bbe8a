#include "output_file.h"

#include "importers/input.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

static bool is_same_file(const GStatBuf *file, const char *path)
{
    GStatBuf other;
    return g_stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

/* A source may name a file inside a zip, like "all.zip/eu/sales.csv". */
static bool is_source(const GStatBuf *file, const char *source)
{
    g_autofree char *path = g_strdup(source);
    GStatBuf status;
    while (g_stat(path, &status) != 0 && errno == ENOTDIR && strrchr(path, '/'))
        *strrchr(path, '/') = '\0';
    return is_same_file(file, path);
}

static bool check_replaceable(const Session *session, const OutputFile *output,
                              const GStatBuf *file, const char *const *inputs, GError **error)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Rows) sources = sql_rows(
        sql, "SELECT DISTINCT coalesce(imported_from, source) AS source FROM assay_snapshot", NULL);
    /* Opening and closing the workbench's file a second time would drop its locks. */
    const char *what =
        is_same_file(file, session->workbench->path) || workbench_is_file(output->path)
            ? "a workbench"
            : NULL;
    for (guint i = 0; i < sources->count; i++)
        what = is_source(file, row_string((Row){sources, i}, "source")) ? "the source of a snapshot"
                                                                        : what;
    for (int i = 0; inputs[i]; i++) {
        g_autofree char *input = session_path(session, inputs[i]);
        what = is_same_file(file, input) ? "read by this command" : what;
    }
    return sql_check(sql, error) &&
           (!what || fail(error, "%s is %s, and was left as it is.\n  Write to another file.",
                          output->title, what));
}

static bool fail_to_write(const char *path, GError **error)
{
    return fail(error, "%s cannot be written: %s.", path, g_strerror(errno));
}

static void begin_draft(OutputFile *file, const GStatBuf *replaced, int mode)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *draft = g_build_filename(folder, ".assay-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY, replaced ? 0600 : mode);
    if (descriptor < 0)
        return;
    if (replaced)
        g_chmod(draft, (int)replaced->st_mode & 0777);
    file->draft = g_steal_pointer(&draft);
    file->stream = fdopen(descriptor, "wb");
}

/* The reader of a pipe may stall while the workbench is locked, so writes go through a backlog. */
static void open_device(OutputFile *file)
{
    file->device = g_fopen(file->path, "wb");
    file->backlog = file->device ? backlog_new(fileno(file->device), file->session->budget) : NULL;
    file->stream =
        file->backlog ? backlog_open_stream(file->backlog) : g_steal_pointer(&file->device);
}

OutputFile *output_file_open(const Session *session, const char *path, const char *const *inputs,
                             int mode, GError **error)
{
    g_autoptr(OutputFile) file = g_new(OutputFile, 1);
    /* Here "-" is the name of a file, and not a standard stream. */
    *file = (OutputFile){session, .title = g_strdup(path),
                         .path = session_path(session, g_str_equal(path, "-") ? "./-" : path)};
    GStatBuf status;
    bool exists = g_stat(file->path, &status) == 0;
    bool is_plain = !exists || S_ISREG(status.st_mode);
    if (exists && is_plain && !check_replaceable(session, file, &status, inputs, error))
        return NULL;
    /* A symbolic link stays, and the file that it leads to is replaced. */
    char *target = exists && is_plain ? realpath(file->path, NULL) : NULL;
    if (target) {
        g_free(file->path);
        file->path = target;
    }
    if (!is_plain)
        open_device(file);
    else if (!exists || g_access(file->path, W_OK) == 0)
        begin_draft(file, exists ? &status : NULL, mode);
    return file->stream || fail_to_write(path, error) ? g_steal_pointer(&file) : NULL;
}

bool output_file_check_kind(const Session *session, const char *path, const char *const *openings,
                            GError **error)
{
    g_autofree char *located = session_path(session, path);
    g_autoptr(Input) input =
        g_file_test(located, G_FILE_TEST_IS_REGULAR) ? input_open(located, NULL, NULL, NULL) : NULL;
    Text head = input ? input_head(input) : text_of("");
    text_take(&head, "\uFEFF");
    for (int i = 0; openings[i]; i++)
        if (!head.length || text_starts_with(head, openings[i]))
            return true;
    return fail(error, "%s holds something else, and was left as it is.\n  Write to another file.",
                path);
}

bool output_file_commit(OutputFile *file, GError **error)
{
    if (!session_check(file->session, error))
        return false;
    /* The errno of an earlier failed write is lost, so another write is made to bring it back. */
    errno = EIO;
    if (ferror(file->stream) && file->draft)
        fwrite((char[BUFSIZ]){0}, 1, BUFSIZ, file->stream);
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (file->backlog && !backlog_drain(file->backlog)) ||
        (file->draft &&
         (g_fsync(fileno(file->stream)) != 0 || g_rename(file->draft, file->path) != 0)))
        return fail_to_write(file->title, error);
    g_clear_pointer(&file->draft, g_free);
    return true;
}

void output_file_free(OutputFile *file)
{
    if (file->stream)
        fclose(file->stream);
    g_clear_pointer(&file->backlog, backlog_free);
    if (file->device)
        fclose(file->device);
    if (file->draft)
        g_unlink(file->draft);
    g_free(file->draft);
    g_free(file->title);
    g_free(file->path);
    g_free(file);
}
