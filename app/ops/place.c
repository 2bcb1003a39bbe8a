#include "place.h"

#include <glib.h>

/* A date is six or more characters of digits and separators, like 202701 or 31.12.2026 0630. */
static char *without_dates(const char *source)
{
    g_autoptr(GRegex) varying =
        g_regex_new("[-_. ]?\\d[-_./:T \\d]{4,}\\d|(\\.[a-z][a-z0-9]{0,6})?(\\.(gz|zst|xz|bz2))?$",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return g_regex_replace_literal(varying, source, -1, 0, "", 0, NULL);
}

static bool is_in_folder(const char *file, const char *folder)
{
    g_autofree char *own = g_path_get_dirname(file);
    return g_str_equal(own, folder);
}

bool place_is_same(const char *source, const char *other)
{
    if (g_str_equal(source, other) || is_in_folder(source, other) || is_in_folder(other, source))
        return true;
    g_autofree char *first = without_dates(source);
    g_autofree char *second = without_dates(other);
    return g_str_equal(first, second);
}
