#include "naming.h"

#include "values/moment.h"

static bool is_date(const char *text)
{
    Moment moment;
    g_autofree char *dashed = g_strdelimit(g_strdup(text), "_.", '-');
    return moment_parse(text_of(dashed), ORDER_DMY, &moment) ||
           moment_parse(text_of(dashed), ORDER_MDY, &moment) ||
           moment_parse_compact(text_of(dashed), &moment);
}

/* Splits "orders_2027-01-02" or "orders-20270102T0630", and returns the date with any time. */
static char *take_date(char *stem)
{
    g_autoptr(GRegex) dated = g_regex_new(
        "^(.*[^-_. \\d]|.*\\d(?=[-_. ]))[-_. ]*"
        "(((?:19|20)\\d\\d([-_.]?)\\d\\d\\4\\d\\d|\\d\\d([-_.])\\d\\d\\5(?:19|20)\\d\\d)"
        "(?:[-_T ]?\\d\\d(?:[-_.:]?\\d\\d){1,2}Z?)?)$",
        G_REGEX_UNGREEDY | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int name_end = 0;
    if (!g_regex_match(dated, stem, 0, &match) ||
        !g_match_info_fetch_pos(match, 1, NULL, &name_end))
        return NULL;
    g_autofree char *day = g_match_info_fetch(match, 3);
    char *label = is_date(day) ? g_match_info_fetch(match, 2) : NULL;
    if (label)
        stem[name_end] = '\0';
    return label;
}

static bool check_names(const Naming *naming, GError **error)
{
    const char *name = naming->dataset;
    gint64 number = 0;
    if (!*name || strchr(name, '@') || g_ascii_strncasecmp(name, "assay_", strlen("assay_")) == 0 ||
        g_ascii_strncasecmp(name, "sqlite_", strlen("sqlite_")) == 0)
        return fail(
            error,
            "\"%s\" cannot name a dataset: @, and names that begin with assay_ or sqlite_, are reserved.\n"
            "  Choose another with --as.",
            name);
    if (naming->label && (!*naming->label || g_ascii_string_to_signed(naming->label, 10, G_MININT64,
                                                                      999, &number, NULL)))
        return fail(error, "--label \"%s\" would be taken for a version. Begin it with a letter.",
                    naming->label);
    return true;
}

bool naming_choose(Naming *naming, const Item *item, const char *as, const char *label,
                   GError **error)
{
    g_autofree char *stem = g_strdup(item->stem);
    g_autofree char *date = take_date(stem);
    *naming = (Naming){.label = g_strdup(label ? label : date), .is_from_date = date && !as};
    if (as)
        naming->dataset = g_strdup(as);
    else
        naming->dataset = g_strjoin(".", stem, item->is_one_of_many ? item->member : NULL, NULL);
    return check_names(naming, error);
}

void naming_clear(Naming *naming)
{
    g_free(naming->dataset);
    g_free(naming->label);
}
