/* The options that say how a dataset is read, and that stick to it from load to load. They travel
 * as lists of "name=value", and are parsed here alone. */
#pragma once

#include "importers/read_options.h"
#include "profile/inference.h"

typedef struct {
    ReadOptions reading;
    GPtrArray *null_markers; /* ended by NULL; itself NULL for the defaults, like the next */
    GPtrArray *columns;
    GPtrArray *typed_columns; /* the names that --type gives, */
    GArray *types;            /* and their ValueTypes */
    ValueFormats conventions;
    Comparison comparison;
} Settings;

Settings *settings_parse(const char *const *options, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Those of the earlier options that the given ones do not replace. */
GStrv settings_inherit(const char *const *earlier, const char *const *given);

GStrv settings_join(const char *const *inherited, const char *const *given);

/* As they would be typed. */
char *settings_describe(const char *const *options);

/* Whether the option bears on values, and so can be changed for a stored snapshot. */
bool setting_is_about_values(const char *option);

bool settings_pins_type(const Settings *settings, const char *column);
