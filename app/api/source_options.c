#include "source_options.h"

/* clang-format off */
const Option LOGIN_OPTIONS[] = {
    {"ca-file", "FILE", "The authority that signed the server's certificate, as PEM",
     OPTION_PATH(AssayLoginOptions, ca_file)},
    {"trust-server-certificate", NULL, "Encrypt, but do not verify the certificate",
     OPTION_FLAG(AssayLoginOptions, trust_server_certificate)},
    {"no-encrypt", NULL, "Let the rows travel in clear text",
     OPTION_FLAG(AssayLoginOptions, no_encrypt)},
    {0},
};

const Option TABLE_CHOICE_OPTIONS[] = {
    {"include", "GLOB", "Only tables like Order*, dbo.* or sales.*.*; repeatable",
     OPTION_LIST(AssayServerOptions, include)},
    {"exclude", "GLOB", "Skip the tables that match; repeatable",
     OPTION_LIST(AssayServerOptions, exclude)},
    {"views", NULL, "Load views as well as tables", OPTION_FLAG(AssayServerOptions, views)},
    {"skip-empty", NULL, "Skip tables that have no rows",
     OPTION_FLAG(AssayServerOptions, skip_empty)},
    {"max-rows", "N", "Skip tables for which the catalog lists more rows",
     OPTION_INTEGER(AssayServerOptions, max_rows, 1, OPTION_UNBOUNDED)},
    {"sample", "N", "Load N random rows of each table",
     OPTION_INTEGER(AssayServerOptions, sample, 1, OPTION_UNBOUNDED)},
    {"resume", NULL, "Load only what the last run left undone",
     OPTION_FLAG(AssayServerOptions, resume)},
    {0},
};

const Option NAMING_OPTIONS[] = {
    {"as", "NAME", "The dataset's name; a folder then becomes one dataset",
     OPTION_TEXT(AssaySourceOptions, as)},
    {"label", "TEXT", "A name for this snapshot, as in orders@TEXT",
     OPTION_TEXT(AssaySourceOptions, label)},
    {"sheet", "NAME", "Load only this sheet of an .xlsx file",
     OPTION_TEXT(AssaySourceOptions, sheet)},
    {"table", "NAME", "Load only this table or view of a SQLite file or server",
     OPTION_TEXT(AssaySourceOptions, table)},
    {"forget-options", NULL, "Ignore the options that the dataset remembers",
     OPTION_FLAG(AssaySourceOptions, forget_options)},
    {0},
};

static const Option QUERY_OPTION[] = {
    {"query", "SQL", "Load the rows of this query", OPTION_TEXT(AssaySourceOptions, query)},
    {0},
};

const Option SERVER_OPTIONS[] = {
    {OPTION_ALSO(QUERY_OPTION)},
    {OPTION_INCLUDE(AssaySourceOptions, server, TABLE_CHOICE_OPTIONS)},
    {OPTION_INCLUDE(AssaySourceOptions, login, LOGIN_OPTIONS)},
    {0},
};

const Option SOURCE_OPTIONS[] = {
    {OPTION_ALSO(NAMING_OPTIONS)},
    {OPTION_ALSO(SERVER_OPTIONS), .section = SECTION_SERVER},
    {OPTION_INCLUDE(AssaySourceOptions, reading, READING_OPTIONS), .section = SECTION_READING},
    {0},
};

const Option LOG_SOURCE_OPTIONS[] = {
    {OPTION_ALSO(NAMING_OPTIONS)},
    {OPTION_ALSO(QUERY_OPTION), .section = SECTION_SERVER},
    {OPTION_INCLUDE(AssaySourceOptions, login, LOGIN_OPTIONS), .section = SECTION_SERVER},
    {OPTION_INCLUDE(AssaySourceOptions, reading, READING_OPTIONS), .section = SECTION_READING},
    {0},
};

const Option NO_ROWS_OPTION[] = {
    {"no-rows", NULL, "Keep the profile, but not the rows",
     OPTION_FLAG(AssaySourceOptions, no_rows)},
    {0},
};
/* clang-format on */
