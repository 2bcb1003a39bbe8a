#include "sql_catalog.h"

const char *const SQL_ROW_ID_NAMES[] = {"rowid", "_rowid_", "oid", NULL};

ValueType sql_affinity_of(const char *type_name)
{
    g_autofree char *name = g_ascii_strup(type_name, -1);
    if (strstr(name, "INT"))
        return TYPE_INTEGER;
    if (strstr(name, "CHAR") || strstr(name, "CLOB") || strstr(name, "TEXT"))
        return TYPE_TEXT;
    if (strstr(name, "BLOB"))
        return TYPE_BINARY;
    bool is_real = strstr(name, "REAL") || strstr(name, "FLOA") || strstr(name, "DOUB");
    return is_real ? TYPE_FLOAT : TYPE_EMPTY;
}
