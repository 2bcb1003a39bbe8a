#include "same_extract.h"

#include <glib.h>

#define YEAR "(?:19|20)\\d\\d"
#define MONTH "(?:0[1-9]|1[0-2])"
#define DAY "(?:0[1-9]|[12]\\d|3[01])"
#define GAP "[-_./]?"
#define TIME "[-_T ]?\\d\\d(?:[-_.:]?\\d\\d){1,2}Z?"
#define DATE "(?:" YEAR GAP MONTH "(?:" GAP DAY ")?|" DAY GAP DAY GAP YEAR ")(?:" TIME ")?"
#define EXTENSIONS "(?:\\.[a-z][a-z0-9]{0,6})?(?:\\.(?:gz|zst|xz|bz2))?$"

/* A date is like 2027-01, 2027/01/02 or 31.12.2026 0630. Other numbers stay, since they may be
 * those of stores or customers. */
static char *without_dates(const char *source)
{
    g_autoptr(GRegex) varying = g_regex_new("[-_. ]?(?<!\\d)" DATE "(?!\\d)|" EXTENSIONS,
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
