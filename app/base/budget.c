#include "budget.h"

#include <unistd.h>

/* A group is bound by the limits of those above it too. Where there is none, the file is missing or
 * says "max". */
static gsize tightest_limit(const char *top, const char *group, const char *file, gsize limit)
{
    g_autofree char *path = g_build_filename(top, group, file, NULL);
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text))
        limit = MIN(limit, g_ascii_strtoull(text, NULL, 10));
    g_autofree char *parent = g_path_get_dirname(group);
    return g_str_equal(parent, group) ? limit : tightest_limit(top, parent, file, limit);
}

gsize budget_default_limit(const char *root)
{
    gsize limit = (gsize)sysconf(_SC_PHYS_PAGES) * (gsize)sysconf(_SC_PAGESIZE);
    g_autofree char *top = g_build_filename(root, "sys/fs/cgroup", NULL);
    g_autofree char *path = g_build_filename(root, "proc/self/cgroup", NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (int i = 0; lines[i]; i++) {
        const char *first_version = strstr(lines[i], ":memory:");
        g_autofree char *controller = g_build_filename(top, "memory", NULL);
        if (first_version)
            limit = tightest_limit(controller, first_version + strlen(":memory:"),
                                   "memory.limit_in_bytes", limit);
        else if (g_str_has_prefix(lines[i], "0::"))
            limit = tightest_limit(top, lines[i] + strlen("0::"), "memory.max", limit);
    }
    return limit / 2;
}
