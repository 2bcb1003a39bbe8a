/* Tables of options. A table says which field of a struct each option fills, and how its value is
 * parsed. The command line and the steps of a job both fill their typed options through one.
 *
 *     static const Option OPTIONS[] = {
 *         {"keep", "N", "How many snapshots keep their rows", OPTION_INTEGER(Prune, keep, 0, 100)},
 *         {"dry-run", NULL, "Change nothing", OPTION_FLAG(Prune, is_dry_run)},
 *         {OPTION_INCLUDE(Prune, login, LOGIN_OPTIONS)},
 *         {0},
 *     };
 *
 * The compiler checks each field's type. An option that is not given leaves its field as it is. */
#pragma once

#include "error.h"
#include "optional.h"

#include <math.h>
#include <stddef.h>

typedef enum {
    OPTION_TYPE_END,
    OPTION_TYPE_FLAG,
    OPTION_TYPE_INTEGER,
    OPTION_TYPE_NUMBER,
    OPTION_TYPE_SIZE,
    OPTION_TYPE_ENUM,
    OPTION_TYPE_TEXT,
    OPTION_TYPE_LIST,
    OPTION_TYPE_CUSTOM,
    OPTION_TYPE_INCLUDE,
} OptionType;

typedef struct Option Option;
struct Option {
    const char *name;        /* without the leading dashes */
    const char *placeholder; /* stands for the value in help; NULL if the option takes none */
    const char *help;
    OptionType type;
    char letter;      /* the short form, if there is one */
    bool accepts_all; /* an integer may be "all", which gives the field's greatest value */
    bool is_path;     /* the value names a file or a folder, and need not be UTF-8 */
    gsize offset;     /* of the field */
    gsize size;       /* of the field */
    double min, max;
    const char *const *choices; /* ended by NULL; shells complete them */
    /* A failure's message is the end of a sentence, such as "must be a time like 90s." */
    bool (*parse)(const char *value, void *field, GError **error);

    const Option *table; /* that is included */
    const char *section; /* the heading in help; NULL for a command's own options */
};

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and member names. */
#define OPTION_FIELD(kind, Struct, field, ...)                                                     \
    .type = kind, .offset = offsetof(Struct, field) + _Generic(((Struct *)0)->field, __VA_ARGS__), \
    .size = sizeof(((Struct *)0)->field) /* NOLINT(bugprone-sizeof-expression) */

#define OPTION_FLAG(Struct, field) OPTION_FIELD(OPTION_TYPE_FLAG, Struct, field, bool: 0)

/* A whole number that is not negative. Where 0 is not the default, use an OptionalCount. */
#define OPTION_INTEGER(Struct, field, least, greatest)                                             \
    OPTION_FIELD(OPTION_TYPE_INTEGER, Struct, field, guint: 0, guint64: 0, OptionalCount: 0),      \
    .min = least, .max = greatest
#define OPTION_UNBOUNDED INFINITY

/* A flag that sets an integer to this value. */
#define OPTION_CONSTANT(Struct, field, value) OPTION_INTEGER(Struct, field, value, value)

#define OPTION_NUMBER(Struct, field, least, greatest)                                              \
    OPTION_FIELD(OPTION_TYPE_NUMBER, Struct, field, double: 0, OptionalNumber: 0),                 \
    .min = least, .max = greatest

/* A count of bytes, written like 256M. */
#define OPTION_SIZE(Struct, field) OPTION_FIELD(OPTION_TYPE_SIZE, Struct, field, gsize: 0)

/* The index of the value among the names. */
#define OPTION_ENUM(Struct, field, names)                                                          \
    OPTION_FIELD(OPTION_TYPE_ENUM, Struct, field, int: 0, guint: 0), .choices = names

/* The index of the value counted from 1, which leaves 0 for an option that is not given. */
#define OPTION_CHOICE(Struct, field, names) OPTION_ENUM(Struct, field, names), .min = 1

/* The field borrows the value. */
#define OPTION_TEXT(Struct, field) OPTION_FIELD(OPTION_TYPE_TEXT, Struct, field, const char *: 0)
#define OPTION_PATH(Struct, field) OPTION_TEXT(Struct, field), .is_path = true

/* A repeatable option. The list is ended by NULL, and is itself NULL until it has a value. */
#define OPTION_LIST(Struct, field)                                                                 \
    OPTION_FIELD(OPTION_TYPE_LIST, Struct, field, GStrv: 0, const char *const *: 0)

#define OPTION_CUSTOM(Struct, field, function)                                                     \
    OPTION_FIELD(OPTION_TYPE_CUSTOM, Struct, field, default: 0), .parse = function

/* All options of another table, whose struct is this field. */
#define OPTION_INCLUDE(Struct, field, options)                                                     \
    OPTION_FIELD(OPTION_TYPE_INCLUDE, Struct, field, default: 0), .table = options

/* All options of another table for the same struct. */
#define OPTION_ALSO(options) .type = OPTION_TYPE_INCLUDE, .table = options
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* Returns a copy of the table with each include replaced by its options. Their offsets count from
 * the outermost struct, and they have the section of the include. Free it with g_free. Wherever a
 * table is asked for, NULL is an empty one. */
Option *options_flatten(const Option *table);

/* Copies the option of this name to `found`, as options_flatten would give it. */
bool options_find(const Option *table, const char *name, Option *found);

/* Parses the value into the option's field of `target`. The value is NULL for a flag. */
bool option_set(const Option *option, void *target, const char *value, GError **error);

/* Sets an option that is written as a field, with underscores for dashes, as in a job. The value is
 * NULL for true. If there is no such field, the error names `owner` and suggests the nearest name
 * from the table and from `other_fields`, which is ended by NULL. */
bool options_set_field(const Option *table, void *target, const char *field, const char *value,
                       const char *owner, const char *const *other_fields, GError **error);

/* Returns the name of the table's first option whose field is not zero, or NULL. */
const char *options_first_set(const Option *table, const void *target);

/* Frees the lists in `target`. */
void options_clear(const Option *table, void *target);
