#include "sanitize.h"

#include "base/cell.h"
#include "base/name.h"
#include "header.h"
#include "message_mask.h"
#include "profile/shape.h"
#include "values/literal.h"
#include "values/personal_column.h"
#include "values/word_list.h"

enum {
    LONGEST_PATTERN = 60
};

#define MIN_PHONE 1e6
#define MIN_CODE 1e4

bool sanitize_allows_value(Mask *mask, MaskColumn *column, Text value, guint64 count)
{
    Shown shown = mask_shown(mask, column);
    if (shown == SHOWN_ALL || shown == SHOWN_NONE)
        return shown == SHOWN_ALL;
    if (count >= MIN_COMMON_ROWS || !text_trim(value).length || is_placeholder(value))
        return true;
    ValueType type = shown == SHOWN_STATISTICS ? type_of_value(value) : TYPE_TEXT;
    bool is_measured = column->type == TYPE_BOOLEAN ? type == TYPE_BOOLEAN : type_is_number(type);
    return is_measured || mask_is_common(mask, column, value);
}

/* Skips what follows a backslash: \d, \x20, \p{Lu} or an escaped mark. */
static const char *skip_escape(const char *at, const char *end, bool *has_class)
{
    if (at == end)
        return end;
    *has_class |= *at && strchr("dpws", *at);
    const char *close = *at == 'p' ? memchr(at, '}', (gsize)(end - at)) : NULL;
    if (close)
        return close + 1;
    return *at == 'x' && end - at > 2 && at[1] != '{' ? at + strlen("x20") : at + 1;
}

/* A symbol beyond ASCII may be all that a value says, so it counts as spelled. */
bool pattern_is_general(Text regex)
{
    bool has_class = false;
    char closing = 0; /* of the set or the count that is open */
    text_take(&regex, "(?s)");
    for (const char *at = regex.bytes, *end = text_end(regex); at < end;) {
        Text rest = text_between(at, end);
        char byte = *at++;
        if (byte & 0x80 || text_starts_with(rest, "\\x{") ||
            (!closing && text_starts_with(rest, "\\u")))
            return false;
        if (byte == '\\')
            at = skip_escape(at, end, &has_class);
        else if (text_take(&rest, "[:^ascii:]"))
            at = rest.bytes;
        else if (closing &&
                 (text_take(&rest, "A-") || text_take(&rest, "a-") || text_take(&rest, "0-")))
            has_class = true;
        else if (closing)
            closing = (char)(byte == closing ? 0 : closing);
        else if (byte == '[' || byte == '{')
            closing = byte == '[' ? ']' : '}';
        else if (g_ascii_isalnum(byte))
            return false;
    }
    return has_class;
}

char *sanitize_stand_in(Mask *mask, MaskColumn *column, Text value)
{
    if (!column || mask_shown(mask, column) == SHOWN_NONE ||
        text_find_invalid(value) != text_end(value))
        return g_strdup("‹masked›");
    g_autoptr(GString) padded = g_string_set_size(text_copy(value), value.length + CELL_PADDING);
    memset(padded->str + value.length, 0, CELL_PADDING);
    Shaper shaper = {0};
    for (ShapeLevel level = SHAPE_EXACT; level < SHAPE_LEVELS; level++) {
        g_autoptr(GString) shape = g_string_new(NULL);
        shaper_set_level(&shaper, level);
        g_autofree char *regex =
            shaper_append_shape(shape, (Text){padded->str, value.length}, 0, &shaper)
                ? shaper_regex(&shaper, text_of_string(shape))
                : NULL;
        if (regex && strlen(regex) <= LONGEST_PATTERN && pattern_is_general(text_of(regex)))
            return g_strconcat("‹", regex, "›", NULL);
    }
    return g_strdup("‹.*›");
}

bool sanitize_allows_null_marker(Mask *mask, MaskColumn *column, Text spelling, guint64 count)
{
    const MaskField *field = column->field;
    return mask->shows_personal || !text_trim(spelling).length || is_placeholder(spelling) ||
           (!field->personal && (!field->hides_rare || count >= MIN_COMMON_ROWS) &&
            !text_holds_personal(spelling));
}

bool sanitize_allows_words(Mask *mask, const MaskSnapshot *load, Text text)
{
    if (mask->shows_personal)
        return true;
    return !text_holds_personal(text) && !header_is_quoted(load->dataset, text);
}

/* A message names a foreign key's parent like "not in orders@2 (id)" or "→ orders (id)". If those
 * columns were dropped, nothing tells any more whether their names were guessed. */
static bool quotes_dropped_header(Mask *mask, const char *message)
{
    g_autoptr(GRegex) form = g_regex_new("(?:not in|→) (.+?)(?:@\\d+)? \\((.*?)\\)(?:$|[ ;,.:])",
                                         G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, message, 0, &match))
        return false;
    g_autofree char *parent_name = g_match_info_fetch(match, 1);
    g_autofree char *list = g_match_info_fetch(match, 2);
    const MaskDataset *parent = mask_dataset(mask, parent_name);
    g_auto(GStrv) names = g_strsplit(list, ", ", 0);
    for (int i = 0; names[i]; i++)
        if (!(parent && mask_dataset_column(parent, names[i])) && !header_reads_as_name(names[i]))
            return true;
    return false;
}

/* For a message that names the columns of another dataset, and that dataset too. */
static bool quotes_other_header(Mask *mask, const char *message)
{
    if (quotes_dropped_header(mask, message))
        return true;
    g_autofree char *folded = name_key(message);
    GHashTableIter names;
    g_hash_table_iter_init(&names, mask->dataset_ids);
    for (void *key = NULL; g_hash_table_iter_next(&names, &key, NULL);) {
        const MaskDataset *dataset = text_mentions(folded, key) ? mask_dataset(mask, key) : NULL;
        if (dataset && header_is_quoted(dataset, text_of(message)))
            return true;
    }
    return false;
}

/* A line that was not split into cells cannot be masked in part. Its column may be empty, so here
 * a name is evidence enough. */
bool sanitize_allows_lines(Mask *mask, const MaskSnapshot *load)
{
    if (mask->shows_personal || mask_hides_in(mask, load->dataset))
        return mask->shows_personal;
    for (guint i = 0; i < load->columns->len; i++) {
        const MaskColumn *column = load->columns->pdata[i];
        if (column->type == TYPE_EMPTY && !column->field->is_cleared &&
            personal_judge(&(PersonalEvidence){.is_unseen = true}, load->subject, column->name,
                           TYPE_TEXT))
            return false;
    }
    g_autoptr(Rows) lines =
        sql_rows(mask->sql, "SELECT text FROM assay_skipped_line WHERE snapshot_id = ?",
                 SQL_VALUES(sql_int(load->id)));
    for (guint i = 0; i < lines->count; i++)
        if (text_holds_personal(row_text((Row){lines, i}, "text")))
            return false;
    return true;
}

static bool could_be_id(double number)
{
    return number >= MIN_CODE && number == trunc(number);
}

static bool may_be_hidden_value(Mask *mask, MaskColumn *column, double number)
{
    Shown shown = mask_shown(mask, column);
    bool is_in_range = number >= column->least && number <= column->most;
    /* A personal column of text has no range, but SQL can make a number of 078-05-1120. */
    if (shown == SHOWN_NONE)
        return is_in_range || (could_be_id(number) && number >= MIN_PHONE);
    return shown == SHOWN_COMMON && is_in_range && could_be_id(number);
}

static bool may_be_id_of_other_load(Mask *mask, const MaskSnapshot *load, double number)
{
    if (!could_be_id(number) ||
        sql_run(
            mask->sql,
            "SELECT min(reads_own_load) FROM assay_metric WHERE snapshot_id = ? AND CAST(value AS REAL) = ?",
            SQL_VALUES(sql_int(load->id), sql_real(number))) ||
        !mask_hides_anything(mask))
        return false;
    GHashTableIter columns;
    g_hash_table_iter_init(&columns, mask->columns);
    for (void *column = NULL; g_hash_table_iter_next(&columns, NULL, &column);)
        if (may_be_hidden_value(mask, column, number))
            return true;
    return false;
}

/* A metric is whatever its SQL made of any columns, even those of another dataset. */
bool sanitize_allows_metric(Mask *mask, const MaskSnapshot *load, MaskColumn *column, double number)
{
    if (isnan(number))
        return !mask_hides_anything(mask);
    if ((column && mask_shown(mask, column) == SHOWN_NONE) ||
        may_be_id_of_other_load(mask, load, number))
        return false;
    for (guint i = 0; load->dataset->hides_values && i < load->columns->len; i++)
        if (may_be_hidden_value(mask, load->columns->pdata[i], number))
            return false;
    return true;
}

/* What the message of a rule or a change can quote. */
typedef enum {
    QUOTES_COUNTS,
    QUOTES_STATISTICS, /* of its own columns, like the next */
    QUOTES_VALUES,
    QUOTES_LOAD, /* values of any column */
    QUOTES_ANYTHING,
} Quotes;

static Quotes quotes_of_built_in(const char *rule)
{
    static const char *const counting[] = {"mostly null",      "stray spaces",  "blank",
                                           "garbled encoding", "almost a key",  "duplicate rows",
                                           "narrower type",    "personal data", NULL};
    static const char *const measuring[] = {"extreme outliers", "placeholders", NULL};
    if (text_find(text_of(rule), counting) >= 0)
        return QUOTES_COUNTS;
    return text_find(text_of(rule), measuring) >= 0 ? QUOTES_STATISTICS : QUOTES_VALUES;
}

static bool take_count(Text *text)
{
    gsize length = strspn(text->bytes, "0123456789,");
    *text = text_between(text->bytes + length, text_end(*text));
    return length > 0;
}

/* Like "3 of 500 rows", which shows that no `message` option has replaced assay's own words. */
static bool counts_rows(Text message)
{
    return (text_take(&message, "none of ") || text_take(&message, "the query returns ") ||
            (take_count(&message) && text_take(&message, " of "))) &&
           take_count(&message) && text_take(&message, " row");
}

static const char ONLY_COUNTING[] =
    "not_null not_blank trimmed not_garbled fits length each_value unique "
    "no_duplicates determines increasing references no_rows rejected_lines";

/* These count rows too, and quote what they were given. */
static const char COUNTING_AND_QUOTING[] = "one_of none_of between matches each_row";

static bool is_authors_message(const char *kind, const char *message)
{
    return (word_list_has(ONLY_COUNTING, kind) || word_list_has(COUNTING_AND_QUOTING, kind)) &&
           !counts_rows(text_of(message));
}

static Quotes quotes_of_rule(const char *kind, const char *message)
{
    static const char about_table[] = "fresh has_columns row_count drift_limits";
    if (word_list_has(ONLY_COUNTING, kind))
        return counts_rows(text_of(message)) ? QUOTES_COUNTS : QUOTES_VALUES;
    if (g_str_equal(kind, "between") || g_str_equal(kind, "statistic"))
        return QUOTES_STATISTICS;
    if (word_list_has(COUNTING_AND_QUOTING, kind) || word_list_has(about_table, kind))
        return QUOTES_VALUES;
    return g_str_equal(kind, "no_drift") ? QUOTES_LOAD : QUOTES_ANYTHING;
}

static bool allows(Mask *mask, MaskColumn *column, Quotes quotes)
{
    return quotes == QUOTES_COUNTS ||
           mask_shown(mask, column) <= (quotes == QUOTES_STATISTICS ? SHOWN_STATISTICS : SHOWN_ALL);
}

/* A message that lists groups says "2 groups of COLUMN", and quotes their values. */
static bool lists_hidden_groups(Mask *mask, const MaskSnapshot *load, const char *message)
{
    g_autofree char *folded = name_key(message);
    const char *groups = strstr(folded, " group");
    for (guint i = 0; groups && i < load->columns->len; i++) {
        MaskColumn *column = load->columns->pdata[i];
        if (text_mentions(groups, column->field->key) && mask_shown(mask, column) != SHOWN_ALL)
            return true;
    }
    return false;
}

static bool is_built_in(Row finding)
{
    return text_equal(row_text(finding, "file"), text_of("built-in"));
}

static bool allows_message(Mask *mask, const MaskSnapshot *load, Row finding, const char *message)
{
    const char *kind = row_string(finding, "kind");
    Quotes quotes = is_built_in(finding) ? quotes_of_built_in(row_string(finding, "rule"))
                                         : quotes_of_rule(kind, message);
    if (quotes == QUOTES_ANYTHING)
        return !mask_hides_anything(mask);
    if (g_str_equal(kind, "references") && quotes_other_header(mask, message))
        return false;
    if (!mask_hides_in(mask, load->dataset))
        return true;
    g_auto(GStrv) names = sql_json_strings(mask->sql, row_string(finding, "columns"));
    bool is_of_metric = g_str_equal(kind, "statistic") &&
                        sql_run(mask->sql, "SELECT 1 FROM assay_metric WHERE snapshot_id = ?",
                                SQL_VALUES(sql_int(load->id)));
    if (quotes == QUOTES_LOAD || is_of_metric || (load->hides_names && !names[0] && quotes) ||
        lists_hidden_groups(mask, load, message))
        return false;
    for (int i = 0; names[i]; i++) {
        MaskColumn *column = mask_snapshot_column(load, names[i]);
        if (!column || !allows(mask, column, quotes))
            return false;
    }
    return true;
}

char *sanitize_finding(Mask *mask, guint64 finding_id, bool is_redacted)
{
    g_autoptr(Rows) found = sql_rows(
        mask->sql,
        "SELECT snapshot_id, file, rule, kind, columns, was_run, message FROM assay_finding WHERE id = ?",
        SQL_VALUES(sql_int(finding_id)));
    Row finding = {found, 0};
    const MaskSnapshot *load =
        found->count ? mask_snapshot(mask, row_count(finding, "snapshot_id")) : NULL;
    if (!load)
        return NULL;
    g_autofree char *message = g_utf8_make_valid(row_string(finding, "message"), -1);
    const char *kind = row_string(finding, "kind");
    /* A job says only which rule file the load is waiting for. */
    if (g_str_equal(kind, "awaited"))
        return g_steal_pointer(&message);
    if (is_redacted) {
        g_auto(GStrv) names = sql_json_strings(mask->sql, row_string(finding, "columns"));
        return row_count(finding, "was_run")
                   ? NULL
                   : message_mask_redacted_error(load, (const char *const *)names, message);
    }
    if (!row_count(finding, "was_run"))
        return message_mask_error(mask, load, kind, message);
    if (!mask->shows_personal && !(allows_message(mask, load, finding, message) &&
                                   sanitize_allows_words(mask, load, text_of(message))))
        return NULL;
    bool is_authors = !is_built_in(finding) && is_authors_message(kind, message);
    return is_authors && load->dataset->hides_values ? message_mask_text(mask, load, message)
                                                     : g_steal_pointer(&message);
}

/* A later check may have replaced the finding that a change quotes. */
static bool allows_quoted_finding(Mask *mask, const MaskSnapshot *load, const char *message)
{
    guint64 id =
        load
            ? (guint64)sql_run(mask->sql,
                               "SELECT id FROM assay_finding WHERE snapshot_id = ? AND message = ?",
                               SQL_VALUES(sql_int(load->id), sql_text(message)))
            : 0;
    g_autofree char *shown = id ? sanitize_finding(mask, id, false) : NULL;
    return id ? g_strcmp0(shown, message) == 0 : !mask_hides_anything(mask);
}

static Quotes quotes_of_change(const char *kind)
{
    static const char counting[] =
        "row_count duplicate_rows rejected_lines nulls misfits negatives distinct "
        "lengths case column_added column_removed column_renamed column_moved "
        "columns_swapped type key_lost key_gained dependency_lost dependency_gained "
        "inclusion_lost inclusion_gained dataset_missing rows_added rows_removed "
        "rows_changed cells_changed";
    static const char measuring[] = "distribution range advance";
    static const char listing[] = "categories new_values gone_values patterns";
    if (word_list_has(counting, kind))
        return QUOTES_COUNTS;
    if (word_list_has(measuring, kind))
        return QUOTES_STATISTICS;
    return word_list_has(listing, kind) ? QUOTES_VALUES : QUOTES_LOAD;
}

static bool allows_side(Mask *mask, const ChangeFacts *change, int side)
{
    const MaskSnapshot *load = change->loads[side];
    MaskColumn *column = change->column ? mask_snapshot_column(load, change->column) : NULL;
    if (!sanitize_allows_words(mask, load, text_of(change->message)))
        return false;
    if (g_str_equal(change->kind, "metric"))
        return sanitize_allows_metric(mask, load, column, change->numbers[side]);
    if (g_str_has_prefix(change->kind, "finding_"))
        return side != g_str_equal(change->kind, "finding_new") ||
               allows_quoted_finding(mask, load, change->texts[side]);
    if (g_str_has_prefix(change->kind, "inclusion_"))
        return !quotes_other_header(mask, change->message);
    /* A renamed column is not found in the old load. */
    Quotes quotes = quotes_of_change(change->kind);
    return quotes == QUOTES_COUNTS || !mask_hides_in(mask, load->dataset) ||
           (column && quotes != QUOTES_LOAD && allows(mask, column, quotes));
}

bool sanitize_allows_change(Mask *mask, const ChangeFacts *change)
{
    return mask->shows_personal ||
           (change->message && change->loads[0] && allows_side(mask, change, 0) &&
            (!change->loads[1] || allows_side(mask, change, 1)));
}

const char *sanitize_change_column(const ChangeFacts *change)
{
    bool hides_names = false;
    for (int side = 1; change->column && side >= 0; side--) {
        const MaskSnapshot *load = change->loads[side];
        const MaskColumn *column = load ? mask_snapshot_column(load, change->column) : NULL;
        if (column)
            return column->shown_name ? column->shown_name : change->column;
        hides_names |= load && load->hides_names;
    }
    /* That of a key or a finding may be several names. */
    return hides_names ? NULL : change->column;
}

char *sanitize_path(const char *path)
{
    if (strstr(path, "://"))
        return g_strdup(path);
    /* A sheet or an archive's member stands in brackets behind its file. */
    const char *member = g_str_has_suffix(path, ")") ? g_strrstr(path, " (") : NULL;
    const char *start = member ? member : path + MAX(strlen(path), 1) - 1;
    while (start > path && start[-1] != '/' && start[-1] != '\\')
        start--;
    return g_strdup(start);
}

/* A reader's layout is made of options. That of a derived load is its query, which may name people.
 */
char *sanitize_layout(Mask *mask, const MaskSnapshot *load, const char *layout)
{
    if (load->query)
        return !mask_hides_in(mask, load->dataset) &&
                       sanitize_allows_words(mask, load, text_of(layout))
                   ? g_strdup(layout)
                   : NULL;
    const char *option = strstr(layout, "--format-file '");
    const char *start = option ? option + strlen("--format-file '") : layout;
    const char *slash = option ? strrchr(start, '/') : NULL;
    return g_strdup_printf("%.*s%s", (int)(start - layout), layout, slash ? slash + 1 : start);
}

char *sanitize_option(Mask *mask, const MaskSnapshot *load, const char *setting)
{
    Text value = text_of(setting);
    if (text_take(&value, "format-file=")) {
        g_autofree char *file = sanitize_path(value.bytes);
        return g_strconcat("format-file=", file, NULL);
    }
    bool is_datum = text_take(&value, "null=") && value.length && !is_placeholder(value);
    bool is_hidden = is_datum && !mask->shows_personal && load->dataset->hides_values;
    return !is_hidden && sanitize_allows_words(mask, load, value) ? g_strdup(setting) : NULL;
}
