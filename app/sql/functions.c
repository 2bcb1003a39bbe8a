#include "functions.h"

#include "runtime.h"
#include "values/decimal.h"
#include "values/native.h"
#include "values/regex.h"

enum {
    MAX_EDIT_STEPS = 1000000000 /* the product of two lengths; that takes a few seconds */
};

typedef enum {
    OPERATION_COMPARE,
    OPERATION_ADD,
    OPERATION_MULTIPLY,
} Operation;

/* A double is read as its shortest text, which is the number that it was made from. */
static char *decimal_of(sqlite3_value *value)
{
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    return decimal_from_text(sqlite3_value_type(value) == SQLITE_FLOAT
                                 ? text_of(native_format_real(buffer, sqlite3_value_double(value)))
                                 : value_text(value));
}

static void operate(sqlite3_context *context, int count, sqlite3_value **values)
{
    Operation operation = GPOINTER_TO_INT(sqlite3_user_data(context));
    for (int i = 0; i < count; i++)
        if (sqlite3_value_type(values[i]) == SQLITE_NULL)
            return;
    g_autofree char *a = decimal_of(values[0]);
    g_autofree char *b = decimal_of(values[1]);
    if (!a || !b)
        sqlite3_result_error(context, "an argument of a decimal function is not a finite number",
                             -1);
    else if (operation == OPERATION_COMPARE)
        sqlite3_result_int(context, decimal_compare(a, b));
    else
        sqlite3_result_text(context,
                            operation == OPERATION_ADD ? decimal_mix(a, 1, b, 1, 0)
                                                       : decimal_multiply(a, b),
                            -1, g_free);
}

/* Returns false if either is null, or if it has set an error. */
static bool get_two_texts(sqlite3_context *context, sqlite3_value **values, Text texts[2])
{
    for (int i = 0; i < 2; i++) {
        if (sqlite3_value_type(values[i]) == SQLITE_NULL)
            return false;
        texts[i] = value_text(values[i]);
        if (text_find_invalid(texts[i]) != text_end(texts[i])) {
            sqlite3_result_error(context, "REGEXP and edit_distance take only text in UTF-8", -1);
            return false;
        }
    }
    return true;
}

typedef struct {
    Regex *regex;
    RegexMatcher *matcher;
} CompiledPattern;

static void free_pattern(void *data)
{
    CompiledPattern *pattern = data;
    regex_matcher_free(pattern->matcher);
    regex_free(pattern->regex);
    g_free(pattern);
}

/* For `text REGEXP pattern`, SQLite passes the pattern first. It keeps the compiled form for as
 * long as the pattern stays the same. */
static void regexp(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    Text texts[2];
    if (!get_two_texts(context, values, texts))
        return;
    g_autoptr(GError) error = NULL;
    CompiledPattern *pattern = sqlite3_get_auxdata(context, 0);
    Regex *regex = pattern ? NULL : regex_new(texts[0], REGEX_ANYWHERE, &error);
    if (regex)
        pattern = g_memdup2(&(CompiledPattern){regex, regex_matcher_new(regex)}, sizeof *pattern);
    if (pattern)
        sqlite3_result_int(context, regex_matches(pattern->matcher, texts[1], &error));
    if (error)
        sqlite3_result_error(context, error->message, -1);
    if (regex)
        sqlite3_set_auxdata(context, 0, pattern, free_pattern);
}

static void edit_distance(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    Text texts[2];
    if (!get_two_texts(context, values, texts))
        return;
    if (texts[0].length * texts[1].length > MAX_EDIT_STEPS)
        sqlite3_result_error(context, "edit_distance takes texts of up to about 30,000 bytes", -1);
    else
        sqlite3_result_int64(context, (gint64)text_edit_distance(texts[0], texts[1]));
}

/* Gives a hash of its arguments, as 32 hexadecimal digits. It is the same in every workbench. */
static void fingerprint(sqlite3_context *context, int count, sqlite3_value **values)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (int i = 0; i < count; i++)
        g_checksum_update(sum, (const guchar *)value_text(values[i]).bytes,
                          (gssize)value_text(values[i]).length + 1);
    sqlite3_result_text(context, g_checksum_get_string(sum), 32, SQLITE_TRANSIENT);
}

/* Replaces SQLite's NOCASE, which knows only ASCII. For ASCII the two agree. */
static int compare_folded(void *unused, int first_length, const void *first, int second_length,
                          const void *second)
{
    (void)unused;
    Text a = {first, (gsize)first_length};
    Text b = {second, (gsize)second_length};
    gsize same = 0;
    for (; same < MIN(a.length, b.length) && !((a.bytes[same] | b.bytes[same]) & 0x80); same++)
        if (g_ascii_tolower(a.bytes[same]) != g_ascii_tolower(b.bytes[same]))
            return g_ascii_tolower(a.bytes[same]) - g_ascii_tolower(b.bytes[same]);
    if (same == MIN(a.length, b.length))
        return first_length - second_length;
    if (text_find_invalid(a) != text_end(a) || text_find_invalid(b) != text_end(b))
        return text_compare(a, b);
    g_autoptr(GString) folded = g_string_new(NULL);
    text_append_folded(folded, a);
    gsize split = folded->len;
    text_append_folded(folded, b);
    return text_compare((Text){folded->str, split},
                        (Text){folded->str + split, folded->len - split});
}

void functions_register(sqlite3 *db)
{
    static const char *const operations[] = {"decimal_compare", "decimal_add", "decimal_multiply"};
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    for (gsize i = 0; i < G_N_ELEMENTS(operations); i++)
        sqlite3_create_function(db, operations[i], 2, flags, GINT_TO_POINTER(i), operate, NULL,
                                NULL);
    sqlite3_create_function(db, "regexp", 2, flags, NULL, regexp, NULL, NULL);
    sqlite3_create_function(db, "edit_distance", 2, flags, NULL, edit_distance, NULL, NULL);
    sqlite3_create_function(db, "assay_fingerprint", -1, flags & ~SQLITE_INNOCUOUS, NULL,
                            fingerprint, NULL, NULL);
    sqlite3_create_collation(db, "NOCASE", SQLITE_UTF8, NULL, compare_folded);
    runtime_register(db);
}
