/* Any of three things shows that a row is a header:
 *
 * - The user said so.
 * - It has a word above a column of numbers or dates.
 * - At least half of its cells read like the names of columns, and none like the name of a person.
 *   If an unknown cell has several words, more than half are needed. */
#include "header.h"

#include "base/name.h"
#include "values/literal.h"
#include "values/person_words.h"
#include "values/personal_column.h"
#include "values/word_list.h"

enum {
    MAX_COMPARED = 20,    /* the values of a column that its name is compared with */
    MAX_INDEX_DIGITS = 4, /* as in x12 or 2024 */
};

static const char COLUMN_WORDS[] =
    "abbr abbreviation account action activity age airline airport alias amount "
    "answer area article attribute badge balance barcode batch body branch brand "
    "campaign capital caption carrier cat category cd channel children city class "
    "code col color colour column comment comments company condition content "
    "continent cost count country county course created culture currency data "
    "database date day department dept desc descr description dest destination "
    "detail details diagnosis dim district division domain dt duration education "
    "end entity entry error event family feature field file filename finance first "
    "flag folder form format from gender genre grade group guid header health host "
    "hour housing id identifier index industry info input invoice iso item job key "
    "keyword kind label lang language last lat latitude level line link list locale "
    "location login lon longitude make manufacturer material max measure memo "
    "message method metric middle min mode model modified month nationality nbr "
    "nickname no note notes nr num number object occupation of option order org "
    "organisation organization origin output parameter parent parents part path "
    "period place plan position postal postcode price priority product project "
    "property province qty quantity query question rank rating reason record ref "
    "reference region relationship remark remarks response result role row schema "
    "score section sector segment sentence serial setting sex shop site size sku "
    "slug social source species start state status store string style subcategory "
    "subject suburb summary supplier symbol table tag tags target task team term "
    "territory text time timestamp timezone title to topic total town type unit "
    "updated url uuid val value values var variable vendor version warehouse week "
    "word year zip zone abteilung anrede art artikel bemerkung beschreibung betrag "
    "bezeichnung bundesland datum einheit farbe firma geschlecht gruppe kategorie "
    "kommentar land menge nummer ort plz preis produkt spalte stadt titel typ wert "
    "wohnort categorie commentaire de departement etat libelle montant numero pays "
    "produit sexe societe statut titre valeur ville categoria ciudad codigo "
    "descripcion empresa estado fecha pais producto provincia sexo tipo valor citta "
    "codice comune descrizione paese prodotto regione sesso stato valore cidade "
    "descricao geslacht omschrijving plaats soort waarde woonplaats kod kraj miasto "
    "nazwa opis";

typedef enum {
    READS_AS_DATA,
    READS_AS_EITHER, /* like x, b2, 2024, or a name that assay made up for an empty cell */
    READS_AS_NAME,
} NameLikelihood;

static bool is_made_up(const MaskColumn *column)
{
    g_autofree char *made_up = g_strdup_printf("column_%u", column->position);
    return g_str_equal(column->name, made_up);
}

static bool is_known_word(const char *word)
{
    return word_list_has(COLUMN_WORDS, word) || word_is_personal(word);
}

static NameLikelihood judge_cell(const char *text)
{
    g_auto(GStrv) words = word_list_split_name(text);
    guint known = 0;
    guint unknown = 0;
    guint short_ones = 0;
    for (int i = 0; words[i]; i++) {
        bool is_short = strlen(words[i]) <= (is_digit(*words[i]) ? MAX_INDEX_DIGITS : 1);
        short_ones += is_short;
        known += !is_short && is_known_word(words[i]);
        unknown += !is_short && !is_known_word(words[i]);
    }
    bool has_space = strchr(text, ' ');
    if (known && (!unknown || !has_space))
        return READS_AS_NAME;
    if (!known && !unknown)
        return short_ones <= 2 ? READS_AS_EITHER : READS_AS_DATA;
    /* An unknown name like sepal_width is still a name. */
    return !has_space && g_ascii_islower(*text) && strchr(text, '_') ? READS_AS_NAME
                                                                     : READS_AS_DATA;
}

/* A cell is not a name if the values below it look like it, as with john_smith above mary_jones, or
 * P104 above P311. */
static NameLikelihood judge_in_column(Sql *sql, const MaskColumn *column)
{
    NameLikelihood own = judge_cell(column->name);
    bool is_code = own == READS_AS_EITHER && strlen(column->name) > strlen("x12");
    if (is_made_up(column) || (own != READS_AS_NAME && !is_code))
        return is_made_up(column) ? READS_AS_EITHER : own;
    g_autoptr(Rows) below = sql_rows(
        sql,
        "SELECT value FROM assay_frequency WHERE column_id = ? AND kind = 'value' AND rank <= ?"
        " AND length(value) < 40",
        SQL_VALUES(sql_int(column->id), sql_int(MAX_COMPARED)));
    guint alike = 0;
    for (guint i = 0; i < below->count; i++) {
        g_autofree char *value = g_utf8_make_valid(row_string((Row){below, i}, "value"), -1);
        if (g_str_equal(value, column->name) && !is_code)
            return READS_AS_EITHER;
        alike += judge_cell(value) == own && (!is_code || strlen(value) == strlen(column->name));
    }
    if (2 * alike <= below->count)
        return own;
    return is_code && column->type == TYPE_TEXT ? READS_AS_DATA : READS_AS_EITHER;
}

static bool labels_typed_column(const MaskColumn *column)
{
    Text name = text_of(column->name);
    return column->type != TYPE_TEXT && column->type != TYPE_EMPTY && !is_made_up(column) &&
           type_of_value(name) == TYPE_TEXT && !stands_in_for_value(name);
}

/* Judges the names of the columns from `first` on, as one row. */
static bool is_header(Sql *sql, const MaskSnapshot *snapshot, guint first)
{
    for (guint i = first; i < snapshot->columns->len; i++)
        if (labels_typed_column(snapshot->columns->pdata[i]))
            return true;
    guint names = 0;
    guint data = 0;
    bool has_phrase = false;
    for (guint i = first; i < snapshot->columns->len; i++) {
        const MaskColumn *column = snapshot->columns->pdata[i];
        NameLikelihood likeness = judge_in_column(sql, column);
        bool is_data = likeness == READS_AS_DATA;
        if (is_data && person_name_likeness(text_of(column->name)).is_known)
            return false;
        names += likeness == READS_AS_NAME;
        data += is_data;
        has_phrase |= is_data && strchr(column->name, ' ');
    }
    return names >= data + has_phrase;
}

/* A file without a header shares no column with the snapshot's other files. If there is such a
 * file, no column has a value in every row. */
static bool may_mix_headers(const MaskSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->columns->len; i++)
        if (!(((const MaskColumn *)snapshot->columns->pdata[i])->filled <
              (double)snapshot->row_count))
            return false;
    return snapshot->has_several_files;
}

/* Returns how many of the snapshot's first columns have names from a true header. Empty columns at
 * the end may come from a file whose only record was taken for its header. */
static guint count_named_columns(Sql *sql, const MaskSnapshot *snapshot)
{
    guint count = snapshot->columns->len;
    if (!snapshot->may_have_guessed_header)
        return count;
    guint end = count;
    while (end && ((const MaskColumn *)snapshot->columns->pdata[end - 1])->type == TYPE_EMPTY)
        end--;
    if (!is_header(sql, snapshot, 0))
        return 0;
    return snapshot->has_several_files && end + 1 < count && !is_header(sql, snapshot, end) ? end
                                                                                            : count;
}

static void add_proven(GHashTable *proven, Sql *sql, const MaskSnapshot *snapshot)
{
    bool is_mixed = snapshot->may_have_guessed_header && may_mix_headers(snapshot);
    guint count = is_mixed ? snapshot->columns->len : count_named_columns(sql, snapshot);
    for (guint i = 0; i < count; i++) {
        const MaskColumn *column = snapshot->columns->pdata[i];
        if (!is_mixed || labels_typed_column(column) ||
            judge_in_column(sql, column) == READS_AS_NAME)
            g_hash_table_add(proven, column->field);
    }
}

void header_judge(Sql *sql, MaskDataset *dataset)
{
    g_autoptr(GHashTable) proven = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dataset->snapshots->len; i++)
        add_proven(proven, sql, dataset->snapshots->pdata[i]);
    GHashTableIter fields;
    g_hash_table_iter_init(&fields, dataset->fields);
    for (void *item = NULL; g_hash_table_iter_next(&fields, NULL, &item);) {
        MaskField *field = item;
        const MaskColumn *column = field->columns->pdata[0];
        field->is_name_hidden = text_holds_personal(text_of(column->name)) ||
                                (!g_hash_table_contains(proven, field) && !is_made_up(column));
    }
}

static void rename_column(MaskColumn *column)
{
    GString *name = g_string_new(NULL);
    g_string_printf(name, "column_%u", column->position);
    while (g_hash_table_contains(column->snapshot->by_key, name->str))
        g_string_append_c(name, '_');
    column->shown_name = g_string_free(name, false);
    column->snapshot->hides_names = column->snapshot->dataset->hides_names = true;
}

void header_rename(MaskDataset *dataset)
{
    for (guint i = 0; i < dataset->snapshots->len; i++) {
        const MaskSnapshot *snapshot = dataset->snapshots->pdata[i];
        for (guint n = 0; n < snapshot->columns->len; n++) {
            MaskColumn *column = snapshot->columns->pdata[n];
            if (column->field->is_name_hidden && !column->shown_name)
                rename_column(column);
        }
    }
}

bool header_reads_as_name(const char *name)
{
    return judge_cell(name) == READS_AS_NAME;
}

bool header_is_quoted(const MaskDataset *dataset, Text text)
{
    if (!dataset->hides_names)
        return false;
    g_autofree char *valid = g_utf8_make_valid(text.bytes, (gssize)text.length);
    g_autofree char *folded = name_key(valid);
    g_autoptr(GList) fields = g_hash_table_get_values(dataset->fields);
    for (const GList *at = fields; at; at = at->next) {
        const MaskField *field = at->data;
        if (field->is_name_hidden && mask_text_mentions(folded, field->key))
            return true;
    }
    return false;
}
