#include "resources.h"

#include "base/pager.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/resource.h>

/* Unlike /tmp, it is not kept in memory. */
#define USUAL_TEMP_FOLDER "/var/tmp"

/* GLib and SQLite both read the variable, once. */
static bool choose_temp_folder(const char *folder, Budget *budget, GError **error)
{
    if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, "--temp-dir %s: there is no such folder.", folder);
    if (folder && g_access(folder, W_OK | X_OK) != 0)
        return fail(error, "--temp-dir %s: %s.", folder, g_strerror(errno));
    if (folder)
        g_setenv("TMPDIR", folder, true);
    else if (g_access(USUAL_TEMP_FOLDER, W_OK | X_OK) == 0)
        g_setenv("TMPDIR", USUAL_TEMP_FOLDER, false);
    budget->temp_folder = g_get_tmp_dir();
    return true;
}

/* Each column that spills keeps a file open. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

bool resources_set_up(const GlobalOptions *options, Budget *budget, GError **error)
{
    budget->limit = options->memory ? options->memory : budget_default_limit("/");
    allow_many_files();
    return choose_temp_folder(options->temp_dir, budget, error);
}

void resources_report(const Session *session)
{
    if (!pager_raised_limit())
        return;
    g_autofree char *size = g_format_size_full(pager_raised_limit(), G_FORMAT_SIZE_IEC_UNITS);
    session_notice(
        session,
        "this work all but stood still within --memory, so up to %s stayed resident.\n"
        "  The excess was cached pages of temporary files, which the system can take back.",
        size);
}
