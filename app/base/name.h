/* How the names of datasets, columns and sheets are matched. */
#pragma once

#include "text.h"

/* Returns the form in which names are compared. It ignores case, and how accents are composed. */
char *name_key(const char *name);

/* `other` may be NULL, which matches no name. */
bool names_match(const char *name, const char *other);

/* Returns the index of the name in a NULL-terminated list, or -1. */
int name_find(const char *name, const char *const *names);

/* An index finds many names in one list faster than name_find does. */
GHashTable *name_index_new(const char *const *names);
int name_index_find(GHashTable *index, const char *name);

/* Returns the name that a mistyped one was probably meant to be, or NULL. */
const char *name_nearest(const char *name, const char *const *names);

/* Returns advice to end an error about an unknown name. It suggests the nearest name, or else lists
 * the first few. */
char *name_advice(const char *name, const char *const *names);

/* Splits a list at its commas, except those inside one of the known names, and trims each part.
 * There is at least one part. */
GStrv name_split_list(const char *list, const char *const *known);

/* Returns the words of a name in lower case. "OrderID", "order_id" and "Order Id" each give "order"
 * and "id". */
GStrv name_words(const char *name);

/* Whether a word like "id" or "code" marks a column as an identifier. */
bool word_means_id(const char *word);
