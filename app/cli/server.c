#include "server.h"

#include "base/display.h"

#include <glib/gstdio.h>
#include <unistd.h>

static bool read_protection(const CommandLine *line, Address *address, GError **error)
{
    const char *ca_file = command_line_get(line, "ca-file");
    bool trusts = command_line_get(line, "trust-server-certificate");
    bool is_plain = command_line_get(line, "no-encrypt");
    if (!!ca_file + trusts + is_plain > 1)
        return fail(error,
                    "give only one of --ca-file, --trust-server-certificate and --no-encrypt.");
    if (ca_file && (!g_file_test(ca_file, G_FILE_TEST_IS_REGULAR) || g_access(ca_file, R_OK) != 0))
        return fail(error, "--ca-file %s: there is no such file that can be read.", ca_file);
    address->ca_file = ca_file ? g_canonicalize_filename(ca_file, NULL) : NULL;
    address->protection =
        is_plain ? PROTECTION_NONE : (trusts ? PROTECTION_ENCRYPTED : PROTECTION_VERIFIED);
    return true;
}

static bool find_password(Address *address, const CancelToken *cancel, GError **error)
{
    if (!address->user || address->password)
        return true;
    const char *password = g_getenv("ASSAY_PASSWORD");
    if (!password && isatty(STDIN_FILENO)) {
        g_autofree char *server = address_server(address);
        g_autofree char *user = format_value(text_of(address->user), G_MAXINT8);
        g_autofree char *prompt = g_strdup_printf("Password for %s on %s: ", user, server);
        password = getpass(prompt);
    }
    address->password = g_strdup(password);
    return cancel_check(cancel, error) &&
           (password ||
            fail(error,
                 "the login needs a password: set $ASSAY_PASSWORD, or run this in a terminal."));
}

Address *server_read_address(const Call *call, const char *argument, GError **error)
{
    g_autoptr(Address) address = address_parse(argument, error);
    if (!address || !read_protection(call->line, address, error) ||
        !find_password(address, call->session->budget->cancel, error))
        return NULL;
    const char *table = command_line_get(call->line, "table");
    if (table)
        address_set_table(address, table);
    return g_steal_pointer(&address);
}

static void scope_clear(ServerScope *scope)
{
    g_strfreev(scope->includes);
    g_strfreev(scope->excludes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServerScope, scope_clear)

static bool read_count(const CommandLine *line, const char *option, guint64 *count, GError **error)
{
    const char *text = command_line_get(line, option);
    return !text || g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT64, count, NULL) ||
           fail(error, "--%s %s: must be a whole number from 1.", option, text);
}

static bool read_scope(const CommandLine *line, GStrv asked, ServerScope *scope, GError **error)
{
    *scope = (ServerScope){
        command_line_get_all(line, "include"), command_line_get_all(line, "exclude"), asked,
        command_line_get(line, "views"), .skips_empty = command_line_get(line, "skip-empty")};
    return read_count(line, "max-rows", &scope->max_rows, error) &&
           read_count(line, "sample", &scope->sample, error);
}

static bool check_request(const CommandLine *line, const HarvestRequest *request, GError **error)
{
    g_auto(GStrv) choices = command_line_select(line, OPTIONS_SERVER);
    const char *as = request->ingest.as;
    if (request->query && (choices[0] || request->address->table))
        return fail(
            error,
            "--query chooses the rows itself, and goes with no table and no option like --include or --sample.");
    if (request->query && !as)
        return fail(error, "--query needs --as NAME, to name the dataset.");
    if (request->address->table && (request->scope.includes[0] || request->scope.excludes[0]))
        return fail(error,
                    "--include and --exclude choose among tables, and the address names one.");
    return !as || request->query || request->address->table ||
           fail(error, "--as names one dataset, so the address must name a table.");
}

static void print_summary(Call *call, const char *server, HarvestCounts counts)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: %s table%s stored", server, COUNT_TEXT(counts.stored),
                    plural(counts.stored));
    if (counts.kept)
        g_string_append_printf(text, ", %s kept from the unfinished run", COUNT_TEXT(counts.kept));
    if (counts.passed_over)
        g_string_append_printf(text, ", %s passed over", COUNT_TEXT(counts.passed_over));
    if (counts.failed)
        call_complain(call, "%s, and %s failure%s above.\n  --resume reads only what is missing.",
                      text->str, COUNT_TEXT(counts.failed), plural(counts.failed));
    else
        session_notice(call->session, "%s.", text->str);
}

bool server_load(Call *call, const char *argument, HarvestRequest request, bool *has_batch,
                 GError **error)
{
    g_auto(ServerScope) scope = {0};
    g_autoptr(Address) address = read_scope(call->line, request.scope.asked, &scope, error)
                                     ? server_read_address(call, argument, error)
                                     : NULL;
    request.address = address;
    request.scope = scope;
    request.query = command_line_get(call->line, "query");
    request.resumes = command_line_get(call->line, "resume");
    if (!address || !check_request(call->line, &request, error))
        return false;
    g_autofree char *server = address_server(address);
    *has_batch |= !request.query && !address->table;
    HarvestCounts counts;
    bool is_done = harvest(call->session, &request, &counts, error);
    if (!is_done && counts.stored) {
        g_clear_error(error);
        call_complain(call, "%s: stopped after %s table%s.\n  --resume goes on from there.", server,
                      COUNT_TEXT(counts.stored), plural(counts.stored));
    } else if (!request.query && is_done && (!address->table || !(counts.stored + counts.failed))) {
        print_summary(call, server, counts);
    }
    error_locate(error, server);
    return is_done;
}

static void add_tables(Sql *sql, const char *server, const Survey *survey)
{
    for (guint i = 0; i < survey->databases->len; i++) {
        const SurveyedDatabase *database = &g_array_index(survey->databases, SurveyedDatabase, i);
        for (guint n = 0; n < database->tables->len; n++) {
            const ServerTable *table = database->tables->pdata[n];
            sql_run(sql, "INSERT INTO temp.plan VALUES (?, ?, ?, ?, ?, ?)",
                    SQL_VALUES(sql_text(server), sql_text(database->inventory->database),
                               sql_text(table->schema), sql_text(table->name),
                               table->row_count < 0 ? SQL_NULL : sql_int((guint64)table->row_count),
                               table->row_count < 0 ? SQL_NULL : sql_int(table->byte_count)));
        }
    }
}

/* Returns whether all could be listed. */
static bool list_server(Call *call, const char *argument, const ServerScope *scope, Sql *sql,
                        GError **error)
{
    if (!is_address(argument) || command_line_get(call->line, "query"))
        return fail(error,
                    "--dry-run lists the tables of servers, and goes with no file and no --query.");
    g_autoptr(Address) address = server_read_address(call, argument, error);
    if (!address)
        return false;
    g_autofree char *server = address_server(address);
    g_autoptr(Survey) survey = survey_take(call->session, address, scope, error);
    error_locate(error, server);
    if (!survey)
        return false;
    for (guint i = 0; i < survey->failures->len; i++)
        call_complain(call, "%s", ((const GError *)survey->failures->pdata[i])->message);
    add_tables(sql, server, survey);
    g_autofree char *size = g_format_size(survey->byte_count);
    session_notice(call->session, "%s: %s table%s, with about %s to read.", server,
                   COUNT_TEXT(survey->table_count), plural(survey->table_count), size);
    return !survey->failures->len;
}

/* The printer takes SQLite's values, and no workbench is to be made. */
ExitCode server_dry_run(Call *call, GStrv asked, GError **error)
{
    g_auto(ServerScope) scope = {0};
    g_autoptr(Workbench) scratch =
        read_scope(call->line, asked, &scope, error)
            ? workbench_open_scratch(call->session->budget, "the plan", error)
            : NULL;
    if (!scratch)
        return EXIT_FAILED;
    sql_script(&scratch->sql,
               "CREATE TEMP TABLE plan (server, database, schema, \"table\", rows, bytes)");
    bool is_whole = true;
    for (int i = 0; call->arguments[i] && !*error; i++)
        is_whole &= list_server(call, call->arguments[i], &scope, &scratch->sql, error);
    g_autoptr(Rows) rows = sql_rows(&scratch->sql, "SELECT * FROM temp.plan", NULL);
    if (*error || !sql_check(&scratch->sql, error))
        return EXIT_FAILED;
    progress_bar_erase(&call->bar);
    print_rows(&call->output, rows);
    return is_whole ? EXIT_DONE : EXIT_FAILED;
}
