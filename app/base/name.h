/* How the names of datasets, columns and sheets are matched. */
#pragma once

#include "text.h"

/* The form under which names match: whatever their case, and however accents are composed. */
char *name_key(const char *name);

/* `other` may be NULL, which matches no name. */
bool names_match(const char *name, const char *other);

/* Where the name stands in a NULL-ended list, or -1. */
int name_find(const char *name, const char *const *names);

/* The same, for many names in one list. */
GHashTable *name_index_new(const char *const *names);
int name_index_find(GHashTable *index, const char *name);

/* The name that a mistyped one was likely meant to be, or NULL. */
const char *name_nearest(const char *name, const char *const *names);

/* Advice for a name that is not in the list, to end an error with: the one that was likely meant,
 * or else the first few. */
char *name_advice(const char *name, const char *const *names);

/* Cuts a list at its commas, but for those inside one of the known names, and trims each part.
 * There is at least one. */
GStrv name_split_list(const char *list, const char *const *known);

/* Its words in lower case: "OrderID", "order_id" and "Order Id" each give "order" and "id". */
GStrv name_words(const char *name);

/* Whether a word, like "id" or "code", says that a column tells things apart. */
bool word_means_id(const char *word);
