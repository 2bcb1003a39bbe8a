/* Every option of every command, in one table, and the command line as parsed against it. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "command_line.h"

/* A command takes some of these groups. */
typedef enum {
    OPTIONS_GLOBAL = 1 << 0,
    OPTIONS_FORMAT = 1 << 1,
    OPTIONS_NAMING = 1 << 2,
    OPTIONS_READING = 1 << 3, /* those that stick to a dataset */
    OPTIONS_PROFILE = 1 << 4,
    OPTIONS_PRUNE = 1 << 5,
    OPTIONS_RAW = 1 << 6,
    OPTIONS_FILE = 1 << 7,
    OPTIONS_SCRIPT = 1 << 8,
    OPTIONS_CHECK = 1 << 9,
    OPTIONS_EXPORT = 1 << 10,
    OPTIONS_SHARE = 1 << 11,
    OPTIONS_WARNINGS = 1 << 12,
    OPTIONS_SEARCH = 1 << 13,
    OPTIONS_ALL = 1 << 14,
    OPTIONS_KEY = 1 << 15,
    OPTIONS_HYPOTHESIS = 1 << 16,
    OPTIONS_ROWS = 1 << 17,
    OPTIONS_DIFF = 1 << 18,
    OPTIONS_KEYED_DIFF = 1 << 19,
    OPTIONS_TABLE = 1 << 20,
    OPTIONS_QUERY = 1 << 21,
    OPTIONS_SERVER = 1 << 22,
    OPTIONS_LOGIN = 1 << 23,
    OPTIONS_DRY_RUN = 1 << 24,
    OPTIONS_PUBLISH = 1 << 25,
    OPTIONS_FOR_EXPORTS = 1 << 26, /* those that a script gets */
    OPTIONS_REPORT = 1 << 27,
    OPTIONS_REQUEST = 1 << 28,
    OPTIONS_TIMINGS = 1 << 29,
    OPTIONS_JOB = 1 << 30,
    OPTIONS_PERSONAL = 1LL << 31,
    OPTIONS_ANNOTATE = 1LL << 32,
    OPTIONS_SAMPLE_ROWS = 1LL << 33,
    OPTIONS_ABOUT_SERVERS = OPTIONS_QUERY | OPTIONS_SERVER | OPTIONS_LOGIN,
    OPTIONS_SOURCE = OPTIONS_NAMING | OPTIONS_TABLE | OPTIONS_ABOUT_SERVERS,
    OPTIONS_OUTPUT = OPTIONS_FORMAT | OPTIONS_RAW,
} OptionGroups;

typedef struct {
    const char *name;
    const char *placeholder; /* NULL for a flag */
    OptionGroups group;
    const char *help;
} OldOption;

/* Ended by an empty one. A name may be there twice, for groups that no command has together. */
extern const OldOption OPTIONS[];

/* NULL if these groups have none of that name. */
const OldOption *option_find(Text name, OptionGroups groups);

void old_options_append(GArray *flat, OptionGroups groups);

/* `value` is NULL for a flag. */
void command_line_add(CommandLine *line, const char *name, const char *value);

/* The value given last; "" for a flag; NULL if the option was not given. */
const char *command_line_get(const CommandLine *line, const char *name);

GStrv command_line_get_all(const CommandLine *line, const char *name);

/* The name in an option as it is given. */
static inline Text option_name(const char *given)
{
    return (Text){given, strcspn(given, "=")};
}

/* The options given from these groups. */
GStrv command_line_select(const CommandLine *line, OptionGroups groups);
