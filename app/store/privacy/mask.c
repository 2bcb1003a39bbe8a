#include "mask.h"

#include "base/name.h"
#include "examine.h"
#include "header.h"
#include "links.h"
#include "values/word_list.h"

enum {
    MIN_CODE_DIGITS = 5, /* as in a postal code */
    MIN_ID_DIGITS = 7,
    MAX_AMOUNT_DIGITS = 8, /* in a column whose name does not tell */
};

#define MIN_SKEW 1.25 /* the mean, as a multiple of the median */
#define NEARLY_UNIQUE 0.9

/* A header that the user vouched for is among the options. The layout is that of a load's first
 * file, so even under --no-header a later file may have brought names. Each file adds 32 digits to
 * the digest, and the lineage of an append or a merge is the digest of its first load. */
static const char LOADS[] =
    "SELECT id, row_count, iif(source = 'SQL', coalesce(layout, ''), NULL) AS query,"
    " source <> 'SQL' AND (layout GLOB '* --header*' OR layout GLOB '* --no-header*')"
    " AND NOT EXISTS (SELECT 1 FROM assay_option WHERE snapshot_id = s.id"
    "  AND (setting GLOB 'header*' OR setting GLOB 'format-file=*')) AS may_have_guessed_header,"
    " length(digest) > 32 OR lineage <> digest AS has_several_files, lineage NOTNULL AS has_earlier_rows"
    " FROM assay_snapshot s WHERE dataset_id = ? ORDER BY version";

static const char COLUMNS[] =
    "SELECT c.id, name, type, personal, misfit_count, min_length, max_length, scale,"
    " iif(mean NOTNULL, min_value, NULL) AS least, iif(mean NOTNULL, max_value, NULL) AS most, sum,"
    " mean, median, distinct_count, row_count - null_count AS filled,"
    " iif(type = 'integer', (SELECT count(*) >= 5 AND NOT max(CAST(value AS INTEGER) % 10 <> 0)"
    "  FROM assay_frequency WHERE column_id = c.id AND kind = 'value' AND rank <= 20), 0) AS is_round"
    " FROM assay_snapshot s JOIN assay_column c ON snapshot_id = s.id"
    " LEFT JOIN assay_profile ON column_id = c.id WHERE s.id = ? ORDER BY position";

/* What rules have flagged, and then what annotations say. A later row overrules an earlier one. */
static const char ANNOTATIONS[] =
    "SELECT value AS name, true AS is_personal, 'flagged by a rule' AS personal"
    " FROM assay_snapshot s JOIN assay_finding ON snapshot_id = s.id, json_each(columns)"
    " WHERE dataset_id = ?1 AND rule = 'personal data' AND file <> 'built-in' AND value NOTNULL"
    " UNION ALL SELECT column_name, is_personal, 'annotated as personal'"
    " FROM assay_annotation WHERE dataset_id = ?1";

/* Takes a load's id and a column's name. A value must be missing from every parent. */
static const char ORPHANS[] = "WITH keys AS (SELECT number FROM assay_inclusion"
                              "  WHERE snapshot_id = ?1 AND is_likely AND columns = json_array(?2))"
                              " SELECT key_values ->> 0 AS value FROM assay_violation"
                              " WHERE snapshot_id = ?1 AND kind = 'inclusions' AND owner IN keys"
                              " GROUP BY 1 HAVING count(*) = (SELECT count(*) FROM keys)";

static const char MEASURE_WORDS[] =
    "age amount amt avg balance bonus budget bytes cents cost count days debt "
    "discount distance duration earnings fee gross height hours income length limit "
    "margin mean minutes months net pay percent points population price profit qty "
    "quantity rate rating revenue salary sales score seconds size spend spent sum "
    "tax total turnover units visits volume wage weight years alter anzahl betrag "
    "gehalt menge preis summe umsatz montant prix quantite salaire cantidad edad "
    "importe precio salario importo prezzo stipendio aantal bedrag prijs salaris";

/* These point to a person or a home, as an id does. */
static const char CODE_WORDS[] =
    "account acct badge extension lat latitude lng lon longitude plz postal postcode zip "
    "zipcode";

static void free_column(void *item)
{
    MaskColumn *column = item;
    g_free(column->name);
    g_free(column->shown_name);
    g_clear_pointer(&column->common, g_hash_table_unref);
    g_free(column);
}

static void free_load(void *item)
{
    MaskSnapshot *load = item;
    g_ptr_array_unref(load->columns);
    g_hash_table_unref(load->by_key);
    g_free(load->query);
    g_free(load);
}

static void free_field(void *item)
{
    MaskField *field = item;
    g_free(field->key);
    g_ptr_array_unref(field->columns);
    g_free(field);
}

static void free_dataset(void *item)
{
    MaskDataset *dataset = item;
    g_free(dataset->name);
    g_ptr_array_unref(dataset->loads);
    g_hash_table_unref(dataset->fields);
    g_free(dataset);
}

Mask *mask_new(const Session *session, bool shows_personal)
{
    Mask *mask = g_new(Mask, 1);
    *mask = (Mask){
        .session = session,
        .sql = &session->workbench->sql,
        .shows_personal = shows_personal,
        .datasets = g_hash_table_new_full(NULL, NULL, NULL, free_dataset),
        .loads = g_hash_table_new(NULL, NULL),
        .columns = g_hash_table_new(NULL, NULL),
        .dataset_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unlinked = g_ptr_array_new(),
        .texts = g_string_chunk_new(256),
    };
    g_autoptr(Rows) rows = sql_rows(mask->sql, "SELECT id, name FROM assay_dataset", NULL);
    for (guint i = 0; i < rows->count; i++)
        g_hash_table_insert(mask->dataset_ids, name_key(row_string((Row){rows, i}, "name")),
                            GSIZE_TO_POINTER(row_count((Row){rows, i}, "id")));
    mask->links = links_new(mask);
    return mask;
}

void mask_free(Mask *mask)
{
    links_free(mask->links);
    g_hash_table_unref(mask->datasets);
    g_hash_table_unref(mask->loads);
    g_hash_table_unref(mask->columns);
    g_hash_table_unref(mask->dataset_ids);
    g_ptr_array_unref(mask->unlinked);
    g_string_chunk_free(mask->texts);
    g_free(mask);
}

static MaskField *field_named(MaskDataset *dataset, const char *name)
{
    g_autofree char *key = name_key(name);
    MaskField *field = g_hash_table_lookup(dataset->fields, key);
    if (field)
        return field;
    field = g_new(MaskField, 1);
    *field = (MaskField){dataset, g_steal_pointer(&key), .columns = g_ptr_array_new()};
    g_hash_table_insert(dataset->fields, field->key, field);
    return field;
}

static double real_or_nan(Row row, const char *name)
{
    return row_has(row, name) ? row_real(row, name) : NAN;
}

static bool is_whole(double number)
{
    return isnan(number) || number == trunc(number);
}

static double count_digits(double number)
{
    return floor(log10(MAX(fabs(number), 1))) + 1;
}

/* Ids are whole numbers that are long, all of one length, or all different. But unlike amounts,
 * they are neither round nor mostly small with a few large ones. Results of SSIS lack most of these
 * figures, and the range then has to do. */
static bool is_like_id(const MaskColumn *column, Row row)
{
    if (column->type != TYPE_INTEGER &&
        (row_count(row, "scale") > 1 || !is_whole(column->least) || !is_whole(column->most) ||
         !is_whole(real_or_nan(row, "sum"))))
        return false;
    double filled = real_or_nan(row, "filled");
    double digits = count_digits(column->most);
    bool is_dense = column->most - column->least < 2 * filled;
    if (isnan(column->most) || digits > MAX_AMOUNT_DIGITS || (column->is_unique && is_dense))
        return true;
    if (row_count(row, "is_round"))
        return false;
    bool are_all_different = real_or_nan(row, "distinct_count") == filled;
    if (column->least >= 0 && count_digits(column->least) == digits)
        return digits >= MIN_CODE_DIGITS || are_all_different;
    bool is_skewed = real_or_nan(row, "mean") > MIN_SKEW * real_or_nan(row, "median") &&
                     count_digits(real_or_nan(row, "median")) < MIN(digits, MIN_ID_DIGITS);
    /* So many numbers, drawn at random from this range, would have three repeats. */
    bool should_repeat = filled * filled > 2 * 3 * (column->most - column->least);
    return !is_skewed && (digits >= MIN_ID_DIGITS ||
                          (are_all_different && (digits >= MIN_CODE_DIGITS || should_repeat)));
}

static void add_column(Mask *mask, MaskSnapshot *load, Row row)
{
    MaskColumn *column = g_new(MaskColumn, 1);
    *column = (MaskColumn){
        .id = row_count(row, "id"),
        .position = row.index + 1,
        .name = g_utf8_make_valid(row_text(row, "name").bytes, -1),
        .load = load,
        .type = (ValueType)MAX(text_find(row_text(row, "type"), TYPE_NAMES), 0),
        .is_examined = row_has(row, "personal"),
        .is_unique = row_real(row, "distinct_count") >= NEARLY_UNIQUE * real_or_nan(row, "filled"),
        .has_misfits = row_count(row, "misfit_count"),
        .filled = real_or_nan(row, "filled"),
        .max_length = (guint)row_count(row, "max_length"),
        .least = real_or_nan(row, "least"),
        .most = real_or_nan(row, "most"),
    };
    column->is_like_id = type_is_number(column->type) && is_like_id(column, row);
    MaskField *field = column->field = field_named(load->dataset, column->name);
    if (row_text(row, "personal").length)
        field->personal = g_string_chunk_insert_const(mask->texts, row_string(row, "personal"));
    g_ptr_array_add(field->columns, column);
    g_ptr_array_add(load->columns, column);
    g_hash_table_insert(load->by_key, field->key, column);
    g_hash_table_insert(mask->columns, GSIZE_TO_POINTER(column->id), column);
}

static void add_load(Mask *mask, MaskDataset *dataset, Row row)
{
    MaskSnapshot *load = g_new(MaskSnapshot, 1);
    *load = (MaskSnapshot){
        .id = row_count(row, "id"),
        .dataset = dataset,
        .columns = g_ptr_array_new_with_free_func(free_column),
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .query = row_has(row, "query") ? g_utf8_make_valid(row_string(row, "query"), -1) : NULL,
        .row_count = row_count(row, "row_count"),
        .may_have_guessed_header = row_count(row, "may_have_guessed_header"),
        .has_several_files = row_count(row, "has_several_files"),
    };
    /* An append keeps the names that were guessed before it, even if it has a header itself. */
    if (row_count(row, "has_earlier_rows") && dataset->loads->len)
        load->may_have_guessed_header |=
            ((const MaskSnapshot *)dataset->loads->pdata[dataset->loads->len - 1])
                ->may_have_guessed_header;
    g_ptr_array_add(dataset->loads, load);
    g_hash_table_insert(mask->loads, GSIZE_TO_POINTER(load->id), load);
    g_autoptr(Rows) columns = sql_rows(mask->sql, COLUMNS, SQL_VALUES(sql_int(load->id)));
    for (guint i = 0; i < columns->count; i++)
        add_column(mask, load, (Row){columns, i});
    g_auto(GStrv) names = rows_strings(columns, "name");
    load->subject = table_subject(dataset->name, (const char *const *)names);
    examine_stored_values(mask, load);
}

static void apply_annotations(Mask *mask, MaskDataset *dataset)
{
    g_autoptr(Rows) rows = sql_rows(mask->sql, ANNOTATIONS, SQL_VALUES(sql_int(dataset->id)));
    for (guint i = 0; i < rows->count; i++) {
        Row row = {rows, i};
        MaskColumn *column = mask_dataset_column(dataset, row_string(row, "name"));
        if (!column)
            continue;
        MaskField *field = column->field;
        field->is_cleared = !row_count(row, "is_personal");
        if (field->is_cleared)
            field->personal = NULL;
        else if (!field->personal)
            field->personal = g_string_chunk_insert_const(mask->texts, row_string(row, "personal"));
    }
}

static MaskDataset *read_dataset(Mask *mask, guint64 id)
{
    MaskDataset *dataset = g_hash_table_lookup(mask->datasets, GSIZE_TO_POINTER(id));
    if (dataset)
        return dataset;
    g_autoptr(Rows) found =
        sql_rows(mask->sql, "SELECT name FROM assay_dataset WHERE id = ?", SQL_VALUES(sql_int(id)));
    if (!found->count)
        return NULL;
    dataset = g_new(MaskDataset, 1);
    *dataset =
        (MaskDataset){id, g_utf8_make_valid(row_string((Row){found, 0}, "name"), -1),
                      g_ptr_array_new_with_free_func(free_load),
                      .fields = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_field)};
    g_hash_table_insert(mask->datasets, GSIZE_TO_POINTER(id), dataset);
    g_ptr_array_add(mask->unlinked, dataset);
    g_autoptr(Rows) loads = sql_rows(mask->sql, LOADS, SQL_VALUES(sql_int(id)));
    for (guint i = 0; i < loads->count; i++)
        add_load(mask, dataset, (Row){loads, i});
    apply_annotations(mask, dataset);
    header_judge(mask, dataset);
    return dataset;
}

MaskDataset *mask_read_dataset(Mask *mask, const char *name)
{
    g_autofree char *key = name_key(name);
    return read_dataset(mask, GPOINTER_TO_SIZE(g_hash_table_lookup(mask->dataset_ids, key)));
}

static void settle(Mask *mask)
{
    if (mask->unlinked->len)
        links_spread(mask->links);
}

void mask_read_snapshots(Mask *mask, const char *snapshot_ids)
{
    g_autofree char *query =
        g_strdup_printf("SELECT DISTINCT dataset_id FROM assay_snapshot WHERE id IN (%s)",
                        snapshot_ids ? snapshot_ids : "id");
    g_autoptr(Rows) rows = sql_rows(mask->sql, query, NULL);
    for (guint i = 0; i < rows->count; i++)
        read_dataset(mask, row_count((Row){rows, i}, "dataset_id"));
    mask->has_read_all |= !snapshot_ids;
    settle(mask);
}

bool mask_examine_rows(Mask *mask, const char *snapshot_ids, GError **error)
{
    g_autofree char *query = g_strdup_printf(
        "SELECT DISTINCT s.id FROM assay_snapshot s JOIN assay_column ON snapshot_id = s.id"
        " WHERE s.id IN (%s) AND rows_table NOTNULL AND personal ISNULL",
        snapshot_ids);
    g_autoptr(Rows) rows = sql_rows(mask->sql, query, NULL);
    for (guint i = 0; i < rows->count; i++) {
        MaskSnapshot *load = mask_snapshot(mask, row_count((Row){rows, i}, "id"));
        if (load && !examine_rows(mask, load, error))
            return false;
    }
    if (rows->count)
        links_spread(mask->links);
    return sql_check(mask->sql, error);
}

MaskSnapshot *mask_snapshot(Mask *mask, guint64 snapshot_id)
{
    void *key = GSIZE_TO_POINTER(snapshot_id);
    if (!g_hash_table_contains(mask->loads, key)) {
        read_dataset(mask, (guint64)sql_run(mask->sql,
                                            "SELECT dataset_id FROM assay_snapshot WHERE id = ?",
                                            SQL_VALUES(sql_int(snapshot_id))));
        settle(mask);
    }
    return g_hash_table_lookup(mask->loads, key);
}

MaskDataset *mask_dataset(Mask *mask, const char *name)
{
    MaskDataset *dataset = mask_read_dataset(mask, name);
    settle(mask);
    return dataset;
}

MaskColumn *mask_snapshot_column(const MaskSnapshot *load, const char *name)
{
    g_autofree char *key = name_key(name);
    return g_hash_table_lookup(load->by_key, key);
}

MaskColumn *mask_dataset_column(const MaskDataset *dataset, const char *name)
{
    g_autofree char *key = name_key(name);
    const MaskField *field = g_hash_table_lookup(dataset->fields, key);
    return field ? field->columns->pdata[field->columns->len - 1] : NULL;
}

/* An annotation decides first, then the name, and then the numbers. */
static bool is_measure(const MaskColumn *column)
{
    if (!type_is_number(column->type) || column->field->is_in_foreign_key)
        return column->type == TYPE_BOOLEAN;
    if (column->field->is_cleared)
        return true;
    g_auto(GStrv) words = word_list_split_name(column->name);
    bool is_named_so = false;
    for (int i = 0; words[i]; i++) {
        if (word_list_has(CODE_WORDS, words[i]) ? !is_named_so && !words[i + 1]
                                                : !words[i + 1] && word_means_id(words[i]))
            return false;
        is_named_so |= word_list_has(MEASURE_WORDS, words[i]);
    }
    return is_named_so || !column->is_like_id;
}

static void add_values(GHashTable *set, Rows *taken)
{
    g_autoptr(Rows) rows = taken;
    for (guint i = 0; i < rows->count; i++) {
        Text value = row_text((Row){rows, i}, "value");
        g_hash_table_add(set, g_bytes_new(value.bytes, value.length));
    }
}

/* A value that the profile does not list counts as rare. */
static void find_common(Mask *mask, MaskColumn *column)
{
    if (column->common)
        return;
    const SqlValue *values = SQL_VALUES(sql_int(column->id), sql_int(MIN_COMMON_ROWS));
    column->common =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    add_values(column->common,
               sql_rows(mask->sql,
                        "SELECT value FROM assay_frequency WHERE column_id = ? AND count >= ?",
                        values));
    /* Such a foreign key is hidden only for its parent's sake, and an orphan is not in the parent.
     */
    const MaskSnapshot *load = column->load;
    if (column->field->is_in_foreign_key && !load->dataset->is_about_people && !load->query)
        add_values(column->common, sql_rows(mask->sql, ORPHANS,
                                            SQL_VALUES(sql_int(load->id), sql_text(column->name))));
    column->is_measure = is_measure(column);
    column->has_rare =
        !sql_run(mask->sql,
                 "SELECT distinct_count <= (SELECT count(*) FROM assay_frequency"
                 "  WHERE column_id = ?1 AND kind = 'value' AND count >= ?2)"
                 " AND coalesce(misfit_count, 0) <= (SELECT total(count) FROM assay_frequency"
                 "  WHERE column_id = ?1 AND kind = 'misfit' AND count >= ?2)"
                 " FROM assay_profile WHERE column_id = ?1",
                 values);
}

bool mask_is_common(Mask *mask, MaskColumn *column, Text value)
{
    find_common(mask, column);
    g_autoptr(GBytes) key = g_bytes_new_static(value.bytes, value.length);
    return g_hash_table_contains(column->common, key);
}

Shown mask_shown(Mask *mask, MaskColumn *column)
{
    const MaskField *field = column->field;
    if (mask->shows_personal || (!field->personal && !field->hides_rare))
        return SHOWN_ALL;
    if (field->personal)
        return SHOWN_NONE;
    find_common(mask, column);
    if (!column->has_rare || (column->type == TYPE_BOOLEAN && !column->has_misfits))
        return SHOWN_ALL;
    return column->is_measure ? SHOWN_STATISTICS : SHOWN_COMMON;
}

bool mask_hides_anything(Mask *mask)
{
    if (mask->shows_personal)
        return false;
    if (!mask->has_read_all)
        mask_read_snapshots(mask, NULL);
    GHashTableIter datasets;
    g_hash_table_iter_init(&datasets, mask->datasets);
    for (void *dataset = NULL; g_hash_table_iter_next(&datasets, NULL, &dataset);)
        if (mask_hides_in(mask, dataset))
            return true;
    return mask->sql->error != NULL;
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte & 0x80;
}

bool text_mentions(const char *text, const char *key)
{
    gsize length = strlen(key);
    for (const char *at = text; length && (at = strstr(at, key)); at++)
        if ((at == text || !is_word_byte(at[-1])) && !is_word_byte(at[length]))
            return true;
    return false;
}
