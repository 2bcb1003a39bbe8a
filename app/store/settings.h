/* The reading options of a snapshot: checked, merged with those that its dataset remembers, and put
 * in the form that the readers and the profiler want.
 *
 * The workbench stores the options as a list of "name=value". Only this module knows that form. */
#pragma once

#include "base/option.h"
#include "importers/read_options.h"
#include "profile/inference.h"
#include "reading_options.h"

/* These tables fill an AssayReadingOptions. Each includes the one before it. */
extern const Option FILE_READING_OPTIONS[];   /* those that only apply to files */
extern const Option SOURCE_READING_OPTIONS[]; /* those that cannot apply to a stored snapshot */
extern const Option READING_OPTIONS[];        /* all of them */

typedef struct {
    GStrv stored;                /* all options, as the workbench stores them */
    guint remembered_count;      /* how many of the first of those were remembered */
    AssayReadingOptions options; /* the same options, typed */

    ReadOptions reading;
    const char *const *null_markers; /* NULL for the defaults */
    GPtrArray *typed_columns;        /* the names that --type gives */
    GArray *types;                   /* the ValueType of each of those columns */
    ValueFormats formats;
    Comparison comparison;
} Settings;

/* Parses the options that are stored with a snapshot. */
Settings *settings_parse(const char *const *stored, GError **error);

/* Takes the given options, and those of the remembered ones that they do not replace. `remembered`
 * is in the stored form, or NULL. A relative path starts from `folder`, which may be NULL. */
Settings *settings_merge(const char *const *remembered, const AssayReadingOptions *given,
                         const char *folder, GError **error);

void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Whether both have the same options, in whatever order. */
bool settings_equal(const Settings *a, const Settings *b);

bool settings_pins_type(const Settings *settings, const char *column);

/* Returns the name of the first option of one of the tables above that is given, or NULL. */
const char *settings_first_given(const AssayReadingOptions *options, const Option *table);

/* Takes the decimal mark and the date order from `formats`, and all other options from `others`.
 * All three lists are in the stored form. */
GStrv settings_with_formats(const char *const *others, const char *const *formats);

/* Writes the first `count` items of a list of "name=value" as they are typed in a shell. */
char *settings_describe(const char *const *options, guint count);
