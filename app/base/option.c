#include "option.h"

#include "name.h"

static void append_options(GArray *flat, const Option *table, gsize offset, const char *section)
{
    for (; table && table->type != OPTION_TYPE_END; table++) {
        Option option = *table;
        option.offset += offset;
        option.section = option.section ? option.section : section;
        if (option.type == OPTION_TYPE_INCLUDE)
            append_options(flat, option.table, option.offset, option.section);
        else
            g_array_append_val(flat, option);
    }
}

Option *options_flatten(const Option *table)
{
    GArray *flat = g_array_new(true, true, sizeof(Option));
    append_options(flat, table, 0, NULL);
    return (Option *)g_array_free(flat, false);
}

bool options_find(const Option *table, const char *name, Option *found)
{
    for (; table && table->type != OPTION_TYPE_END; table++) {
        if (table->type == OPTION_TYPE_INCLUDE && options_find(table->table, name, found)) {
            found->offset += table->offset;
            found->section = found->section ? found->section : table->section;
            return true;
        }
        if (g_strcmp0(table->name, name) == 0) {
            *found = *table;
            return true;
        }
    }
    return false;
}

static bool parse_integer(const Option *option, const char *value, void *field, GError **error)
{
    bool is_bounded = isfinite(option->max);
    guint64 greatest = option->size == sizeof(guint) ? G_MAXUINT : G_MAXINT64;
    guint64 number = value ? greatest : (guint64)option->min;
    if (value && !(option->accepts_all && g_str_equal(value, "all")) &&
        !g_ascii_string_to_unsigned(value, 10, (guint64)option->min,
                                    is_bounded ? (guint64)option->max : greatest, &number, NULL))
        return fail(error, "must be a whole number from %.0f%s%s%s.", option->min,
                    is_bounded ? " to " : "", is_bounded ? COUNT_TEXT((guint64)option->max) : "",
                    option->accepts_all ? ", or all" : "");
    if (option->size == sizeof(guint))
        *(guint *)field = (guint)number;
    else if (option->size == sizeof(guint64))
        *(guint64 *)field = number;
    else
        *(OptionalCount *)field = (OptionalCount){true, number};
    return true;
}

static bool parse_number(const Option *option, const char *value, void *field, GError **error)
{
    char *end = NULL;
    double number = g_ascii_strtod(value, &end);
    if (end == value || *end || !(number >= option->min && number <= option->max))
        return fail(error, "must be a number from %g to %.10g.", option->min, option->max);
    if (option->size == sizeof(double))
        *(double *)field = number;
    else
        *(OptionalNumber *)field = (OptionalNumber){true, number};
    return true;
}

static bool parse_size(const char *value, gsize *size, GError **error)
{
    static const char units[] = "KMGT";
    char *rest = NULL;
    double amount = g_ascii_strtod(value, &rest);
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    amount = unit ? ldexp(amount, 10 * (int)(unit - units + 1)) : 0;
    if (!(amount >= 1 && amount < (double)G_MAXSSIZE) ||
        text_find(text_of(rest + 1), (const char *const[]){"", "B", "iB", NULL}) < 0)
        return fail(error, "must be a size like 256M or 2G.");
    *size = (gsize)amount;
    return true;
}

static bool parse_enum(const Option *option, const char *value, int *index, GError **error)
{
    int found = text_find(text_of(value), option->choices);
    g_autofree char *list = g_strjoinv(", ", (GStrv)option->choices);
    *index = found + (int)option->min;
    return found >= 0 || fail(error, "must be one of %s.", list);
}

/* The list takes over the item. */
static void list_append(GStrv *list, char *item)
{
    guint length = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = item;
    (*list)[length + 1] = NULL;
}

static bool parse_value(const Option *option, const char *value, void *field, GError **error)
{
    /* Only a flag or a constant comes without a value. */
    g_assert(value || option->type == OPTION_TYPE_FLAG || option->type == OPTION_TYPE_INTEGER);
    switch (option->type) {
    case OPTION_TYPE_FLAG:
        *(bool *)field = true;
        return true;
    case OPTION_TYPE_INTEGER:
        return parse_integer(option, value, field, error);
    case OPTION_TYPE_NUMBER:
        return parse_number(option, value, field, error);
    case OPTION_TYPE_SIZE:
        return parse_size(value, field, error);
    case OPTION_TYPE_ENUM:
        return parse_enum(option, value, field, error);
    case OPTION_TYPE_TEXT:
        *(const char **)field = value;
        return true;
    case OPTION_TYPE_LIST:
        list_append(field, g_strdup(value));
        return true;
    default:
        return option->parse(value, field, error);
    }
}

bool option_set(const Option *option, void *target, const char *value, GError **error)
{
    if (value && !option->is_path && !g_utf8_validate(value, -1, NULL))
        return fail(error, "the value of --%s is not UTF-8.", option->name);
    if (parse_value(option, value, (char *)target + option->offset, error))
        return true;
    g_prefix_error(error, "--%s%s%s: ", option->name, value ? " " : "", value ? value : "");
    return false;
}

static char *advise_field(const Option *table, const char *field, const char *const *other_fields)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)other_fields);
    g_autofree Option *options = options_flatten(table);
    for (const Option *option = options; option->name; option++) {
        g_autofree char *name = g_strdelimit(g_strdup(option->name), "-", '_');
        g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) known = g_strv_builder_end(builder);
    return name_advice(field, (const char *const *)known);
}

bool options_set_field(const Option *table, void *target, const char *field, const char *value,
                       const char *owner, const char *const *other_fields, GError **error)
{
    g_autofree char *dashed = g_strdelimit(g_strdup(field), "_", '-');
    g_autofree char *underscored = g_strdelimit(g_strdup(field), "-", '_');
    Option option;
    if (!options_find(table, dashed, &option)) {
        g_autofree char *advice = advise_field(table, underscored, other_fields);
        return fail(error, "%s has no field %s.%s", owner, underscored, advice);
    }
    if (!option.placeholder != !value)
        return fail(error, "%s takes %s.", underscored, value ? "true or false" : "a value");
    return option_set(&option, target, value, error);
}

const char *options_first_set(const Option *table, const void *target)
{
    g_autofree Option *options = options_flatten(table);
    for (const Option *option = options; option->name; option++)
        for (gsize i = 0; i < option->size; i++)
            if (((const char *)target)[option->offset + i])
                return option->name;
    return NULL;
}

void options_clear(const Option *table, void *target)
{
    g_autofree Option *options = options_flatten(table);
    for (const Option *option = options; option->name; option++)
        if (option->type == OPTION_TYPE_LIST)
            g_clear_pointer((GStrv *)((char *)target + option->offset), g_strfreev);
}
