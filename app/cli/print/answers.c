#include "answers.h"

#include "grid.h"
#include "profile_print.h"
#include "store/reports.h"
#include "store/stored_profile.h"

static void print_failures(Call *call, const GPtrArray *failures, guint first)
{
    for (guint i = first; i < failures->len; i++)
        call_complain(call, "%s", ((const GError *)failures->pdata[i])->message);
}

Requests *answers_prepare(Call *call, GError **error)
{
    g_auto(GStrv) paths = command_line_get_all(call->line, "request");
    g_autoptr(Requests) requests = requests_read(call->session, (const char *const *)paths, error);
    if (requests)
        print_failures(call, requests->failures, 0);
    return requests && (requests->sound->len ||
                        fail(error, "no request is left, so nothing was loaded."))
               ? g_steal_pointer(&requests)
               : NULL;
}

static void print_requests(const Terminal *terminal, const Session *session,
                           const Snapshot *snapshot)
{
    Sql *sql = &session->workbench->sql;
    g_autoptr(Profile) profile = stored_profile_load(session, snapshot, (ProfileSelection){0});
    profile_print_title(terminal, profile);
    g_autoptr(Rows) requests = report_requests(sql, snapshot);
    g_autoptr(Grid) grid = grid_new(terminal, "flrf", 2);
    if (requests->count)
        grid_add_headings(grid, "request,kind,results,columns");
    for (guint i = 0; i < requests->count; i++) {
        Row request = {requests, i};
        grid_add(grid, STYLE_PLAIN, row_text(request, "request_id"));
        grid_add(grid, STYLE_PLAIN, row_text(request, "kind"));
        grid_add(grid, STYLE_PLAIN, text_of(COUNT_TEXT(row_count(request, "answer_count"))));
        grid_addf(grid, STYLE_FAINT, "%s%s%s", row_text(request, "names").bytes,
                  row_has(request, "other_names") ? " → " : "",
                  row_text(request, "other_names").bytes);
    }
    grid_print(grid);
}

ExitCode answers_run(Call *call, Requests *requests, const GPtrArray *snapshots, GError **error)
{
    Sql *sql = &call->session->workbench->sql;
    guint told = requests->failures->len;
    g_autoptr(GPtrArray) answered = requests_answer(call->session, requests, snapshots, error);
    if (!answered)
        return EXIT_FAILED;
    progress_bar_erase(&call->bar);
    for (guint i = 0; call->output.format == FORMAT_TABLE && i < answered->len; i++) {
        fputs(i ? "\n" : "", call->output.terminal.stream);
        print_requests(&call->output.terminal, call->session, answered->pdata[i]);
    }
    if (call->output.format != FORMAT_TABLE) {
        g_autofree char *ids = snapshot_ids(answered);
        g_autoptr(Rows) answers = report_answers(sql, ids);
        print_rows(&call->output, answers);
    }
    fflush(call->output.terminal.stream);
    print_failures(call, requests->failures, told);
    if (answered->len)
        session_notice(
            call->session,
            "the answers are in assay_answers. For the viewer: assay export dataprofile -o FILE");
    return requests->failures->len ? EXIT_FAILED : EXIT_DONE;
}
