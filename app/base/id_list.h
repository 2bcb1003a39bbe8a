/* Lists of ids, such as those of snapshots or of findings. A list is a GArray of guint64. */
#pragma once

#include <glib.h>

static inline GArray *id_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(guint64));
}

static inline void id_list_add(GArray *ids, guint64 id)
{
    g_array_append_val(ids, id);
}

static inline guint64 id_list_at(const GArray *ids, guint index)
{
    return g_array_index(ids, guint64, index);
}

/* Returns the ids with commas between them. */
char *id_list_join(const GArray *ids);

/* Returns a JSON array, to be bound to a parameter in "IN (SELECT value FROM json_each(?))". */
char *id_list_to_json(const GArray *ids);
