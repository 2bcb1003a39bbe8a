#include "id_list.h"

char *id_list_join(const GArray *ids)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++)
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT, i ? "," : "", id_list_at(ids, i));
    return g_string_free(text, FALSE);
}

char *id_list_to_json(const GArray *ids)
{
    g_autofree char *joined = id_list_join(ids);
    return g_strconcat("[", joined, "]", NULL);
}
