/* What may be passed on of single values, and of texts that could quote them. Each answer is "no"
 * unless the text is known to be of a harmless kind. */
#pragma once

#include "mask.h"

/* `count` is of the rows that are known to have the value, or 0. */
bool sanitize_allows_value(Mask *mask, MaskColumn *column, Text value, guint64 count);

/* Takes the place of a value that may not be shown: its pattern, like ‹[A-Z]{2}-\d{4}›, or
 * ‹masked› in a personal column. */
char *sanitize_stand_in(Mask *mask, MaskColumn *column, Text value);

/* Whether the expression has a class of characters, and spells no letter or digit. */
bool pattern_is_general(Text regex);

/* For a spelling that was read as null. */
bool sanitize_allows_null_marker(Mask *mask, MaskColumn *column, Text spelling, guint64 count);

/* For the user's own words about a load, like a rule's name: whether they are free of
 * recognisable personal data and of hidden column names. */
bool sanitize_allows_words(Mask *mask, const MaskSnapshot *load, Text text);

/* For the text of the lines that were skipped. */
bool sanitize_allows_lines(Mask *mask, const MaskSnapshot *load);

/* `column` is NULL for a metric of the table. `number` is NAN for one that is text. */
bool sanitize_allows_metric(Mask *mask, const MaskSnapshot *load, MaskColumn *column,
                            double number);

/* The finding's message as it may be shown, or NULL if it may not. A redacted output shows only
 * errors. */
char *sanitize_finding(Mask *mask, guint64 finding_id, bool is_redacted);

/* The fields of a Change, or of a row of assay_change. */
typedef struct {
    const MaskSnapshot *loads[2]; /* old and new; the second may be NULL */
    const char *kind;
    const char *column; /* may be NULL */
    const char *message;
    double numbers[2]; /* old and new; NAN for text */
    const char *texts[2];
} ChangeFacts;

/* For its message and its two values. */
bool sanitize_allows_change(Mask *mask, const ChangeFacts *change);

/* The name of its column as it may be shown, or NULL if it has none. */
const char *sanitize_change_column(const ChangeFacts *change);

/* A path without its folders. The address of a server stays whole. */
char *sanitize_path(const char *path);

/* How a load was read, and one of its options, as they may be shown; or NULL. */
char *sanitize_layout(Mask *mask, const MaskSnapshot *load, const char *layout);
char *sanitize_option(Mask *mask, const MaskSnapshot *load, const char *setting);
