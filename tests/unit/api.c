/* The library as a caller sees it. This file includes none of its headers except assay.h. */
#include "unit.h"

#include "api/assay.h"

#include <glib/gstdio.h>

/* A session in a folder of its own, and all that it has reported. Threads only fill it in, since
 * cmocka's assertions work in the main thread alone. */
typedef struct {
    char *folder;
    AssaySession *session;
    guint row_count;
    bool cancels_itself; /* at the first sign of progress */

    AssayVerdict loaded, checked, compared;
    GError *error;
    guint64 loaded_rows;
    guint loaded_columns;
    gint64 failed_rows;
    guint64 added_rows, changed_rows;
} Client;

static void write_file(const Client *client, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(client->folder, name, NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

/* Each row has its number as its id. The first `negative_count` have a price below 0. */
static void write_orders(const Client *client, const char *name, guint count, guint negative_count)
{
    g_autoptr(GString) text = g_string_new("id,price\n");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%u,%d\n", i + 1, i < negative_count ? -1 : (int)(i % 50));
    write_file(client, name, text->str);
}

static void note_progress(void *context, AssayProgress progress)
{
    (void)progress;
    const Client *client = context;
    if (client->cancels_itself)
        assay_cancel(client->session);
}

static void client_init(Client *client, guint row_count)
{
    *client = (Client){g_dir_make_tmp("assay-XXXXXX", NULL), .row_count = row_count};
    g_autofree char *workbench = g_build_filename(client->folder, "test.db", NULL);
    AssayConfig config = {workbench, client->folder, .threads = 2, .context = client,
                          .on_progress = note_progress};
    client->session = assay_open(&config, NULL);
    assert_non_null(client->session);
    write_orders(client, "old.csv", row_count, 0);
    write_orders(client, "new.csv", row_count + row_count / 10, row_count / 100);
    write_file(client, "rules.lua", "assay.dataset('orders'):between('price', 0, 100)");
}

static void client_clear(Client *client)
{
    assay_close(client->session);
    g_autoptr(GDir) folder = g_dir_open(client->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(client->folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(client->folder);
    g_free(client->folder);
    g_clear_error(&client->error);
}

static void note_snapshot(void *context, const AssaySnapshot *snapshot, const AssayProfile *profile)
{
    Client *client = context;
    client->loaded_rows = snapshot->row_count;
    client->loaded_columns = profile->column_count;
}

static void note_findings(void *context, const AssayRows *findings)
{
    for (guint i = 0; i < assay_rows_count(findings); i++)
        ((Client *)context)->failed_rows += assay_rows_integer(findings, i, "failed_count");
}

static void note_comparison(void *context, const AssayComparison *comparison)
{
    Client *client = context;
    client->added_rows = comparison->rows->added;
    client->changed_rows = comparison->rows->changed;
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static void *load_check_and_diff(void *context)
{
    Client *client = context;
    AssaySession *session = client->session;
    GError **error = &client->error;
    client->loaded =
        assay_profile(session, &(AssayProfileOptions){LIST("old.csv"), .source.as = "orders"},
                      &(AssayLoadListener){client, .on_snapshot = note_snapshot}, error);
    if (client->loaded == ASSAY_FAILED)
        return NULL;
    client->checked = assay_check(
        session, &(AssayCheckOptions){LIST("rules.lua", "new.csv"), .source.as = "orders"},
        &(AssayCheckListener){client, .on_findings = note_findings}, error);
    if (!*error)
        client->compared =
            assay_diff(session, &(AssayDiffOptions){LIST("orders@1", "orders@2"), .key = "id"},
                       &(AssayDiffListener){client, .on_comparison = note_comparison}, error);
    return NULL;
}

static void run_together(Client clients[2])
{
    GThread *other = g_thread_new("client", load_check_and_diff, &clients[1]);
    load_check_and_diff(&clients[0]);
    g_thread_join(other);
}

static void assert_results(const Client *client)
{
    assert_string_equal(client->error ? client->error->message : "", "");
    assert_int_equal(client->loaded, ASSAY_OK);
    assert_int_equal(client->loaded_rows, client->row_count);
    assert_int_equal(client->loaded_columns, 2);
    assert_int_equal(client->checked, ASSAY_DATA_PROBLEM);
    assert_int_equal(client->failed_rows, client->row_count / 100);
    assert_int_equal(client->compared, ASSAY_DATA_PROBLEM);
    assert_int_equal(client->added_rows, client->row_count / 10);
    assert_int_equal(client->changed_rows, client->row_count / 100);
}

TEST(two_sessions_work_in_two_threads)
{
    Client clients[2];
    client_init(&clients[0], 20000);
    client_init(&clients[1], 30000);
    run_together(clients);
    for (int i = 0; i < 2; i++) {
        assert_results(&clients[i]);
        client_clear(&clients[i]);
    }
}

TEST(cancelling_one_session_leaves_the_other_working)
{
    Client clients[2];
    client_init(&clients[0], 20000);
    client_init(&clients[1], 20000);
    clients[1].cancels_itself = true;
    run_together(clients);
    assert_results(&clients[0]);
    assert_int_equal(clients[1].loaded, ASSAY_FAILED);
    assert_int_equal(clients[1].loaded_rows, 0);

    g_autoptr(GError) error = NULL;
    assert_int_equal(assay_import(clients[1].session,
                                  &(AssayImportOptions){.sources = LIST("old.csv")}, NULL, &error),
                     ASSAY_FAILED);
    assert_true(g_error_matches(error, ASSAY_ERROR, ASSAY_ERROR_INTERRUPTED));
    client_clear(&clients[0]);
    client_clear(&clients[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_sessions_work_in_two_threads),
        cmocka_unit_test(cancelling_one_session_leaves_the_other_working),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
