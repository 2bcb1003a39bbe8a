/* Three things show that a row is a header: the user said so; it has a word above a column of
 * numbers or dates; or at least half of its cells read like the names of columns, and
 * none like a person's. Where an unknown cell has several words, it takes more than half. */
#include "header.h"

#include "base/name.h"
#include "values/literal.h"
#include "values/person_words.h"
#include "values/personal_column.h"
#include "values/word_list.h"

enum {
    MAX_COMPARED = 20, /* values below a name */
    LONGEST_INDEX = 4, /* digits, as in x12 or 2024 */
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
} Likeness;

static bool is_made_up(const MaskColumn *column)
{
    g_autofree char *made_up = g_strdup_printf("column_%u", column->position);
    return g_str_equal(column->name, made_up);
}

static bool is_known_word(const char *word)
{
    return word_list_has(COLUMN_WORDS, word) || word_is_personal(word);
}

static Likeness read_cell(const char *text)
{
    g_auto(GStrv) words = word_list_split_name(text);
    guint known = 0;
    guint unknown = 0;
    guint short_ones = 0;
    for (int i = 0; words[i]; i++) {
        bool is_short = strlen(words[i]) <= (is_digit(*words[i]) ? LONGEST_INDEX : 1);
        short_ones += is_short;
        known += !is_short && is_known_word(words[i]);
        unknown += !is_short && !is_known_word(words[i]);
    }
    bool has_space = strchr(text, ' ');
    if (known && (!unknown || !has_space))
        return READS_AS_NAME;
    if (!known && !unknown)
        return short_ones <= 2 ? READS_AS_EITHER : READS_AS_DATA;
    /* Like sepal_width. */
    return !has_space && g_ascii_islower(*text) && strchr(text, '_') ? READS_AS_NAME
                                                                     : READS_AS_DATA;
}

/* A cell is no name if the values below it read the same way, as john_smith above mary_jones, or
 * P104 above P311. */
static Likeness read_in_column(Mask *mask, const MaskColumn *column)
{
    Likeness own = read_cell(column->name);
    bool is_code = own == READS_AS_EITHER && strlen(column->name) > strlen("x12");
    if (is_made_up(column) || (own != READS_AS_NAME && !is_code))
        return is_made_up(column) ? READS_AS_EITHER : own;
    g_autoptr(Rows) below = sql_rows(
        mask->sql,
        "SELECT value FROM assay_frequency WHERE column_id = ? AND kind = 'value' AND rank <= ?"
        " AND length(value) < 40",
        SQL_VALUES(sql_int(column->id), sql_int(MAX_COMPARED)));
    guint alike = 0;
    for (guint i = 0; i < below->count; i++) {
        g_autofree char *value = g_utf8_make_valid(row_string((Row){below, i}, "value"), -1);
        if (g_str_equal(value, column->name) && !is_code)
            return READS_AS_EITHER;
        alike += read_cell(value) == own && (!is_code || strlen(value) == strlen(column->name));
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
static bool is_header(Mask *mask, const MaskSnapshot *load, guint first)
{
    for (guint i = first; i < load->columns->len; i++)
        if (labels_typed_column(load->columns->pdata[i]))
            return true;
    guint names = 0;
    guint data = 0;
    bool has_phrase = false;
    for (guint i = first; i < load->columns->len; i++) {
        const MaskColumn *column = load->columns->pdata[i];
        Likeness likeness = read_in_column(mask, column);
        bool is_data = likeness == READS_AS_DATA;
        if (is_data && person_name_likeness(text_of(column->name)).is_known)
            return false;
        names += likeness == READS_AS_NAME;
        data += is_data;
        has_phrase |= is_data && strchr(column->name, ' ');
    }
    return names >= data + has_phrase;
}

/* A file without a header shares no column with the load's other files. So then no column has a
 * value in every row. */
static bool may_mix_headers(const MaskSnapshot *load)
{
    for (guint i = 0; i < load->columns->len; i++)
        if (!(((const MaskColumn *)load->columns->pdata[i])->filled < (double)load->row_count))
            return false;
    return load->has_several_files;
}

/* The count of the load's first columns whose names a header shows to be names. Empty columns at
 * the end may be from a file whose only record was taken for its header. */
static guint count_headed(Mask *mask, const MaskSnapshot *load)
{
    guint count = load->columns->len;
    if (!load->may_have_guessed_header)
        return count;
    guint end = count;
    while (end && ((const MaskColumn *)load->columns->pdata[end - 1])->type == TYPE_EMPTY)
        end--;
    if (!is_header(mask, load, 0))
        return 0;
    return load->has_several_files && end + 1 < count && !is_header(mask, load, end) ? end : count;
}

static void add_proven(GHashTable *proven, Mask *mask, const MaskSnapshot *load)
{
    bool is_mixed = load->may_have_guessed_header && may_mix_headers(load);
    guint count = is_mixed ? load->columns->len : count_headed(mask, load);
    for (guint i = 0; i < count; i++) {
        const MaskColumn *column = load->columns->pdata[i];
        if (!is_mixed || labels_typed_column(column) ||
            read_in_column(mask, column) == READS_AS_NAME)
            g_hash_table_add(proven, column->field);
    }
}

void header_judge(Mask *mask, MaskDataset *dataset)
{
    g_autoptr(GHashTable) proven = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dataset->loads->len; i++)
        add_proven(proven, mask, dataset->loads->pdata[i]);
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
    while (g_hash_table_contains(column->load->by_key, name->str))
        g_string_append_c(name, '_');
    column->shown_name = g_string_free(name, false);
    column->load->hides_names = column->load->dataset->hides_names = true;
}

void header_rename(MaskDataset *dataset)
{
    for (guint i = 0; i < dataset->loads->len; i++) {
        const MaskSnapshot *load = dataset->loads->pdata[i];
        for (guint n = 0; n < load->columns->len; n++) {
            MaskColumn *column = load->columns->pdata[n];
            if (column->field->is_name_hidden && !column->shown_name)
                rename_column(column);
        }
    }
}

bool header_reads_as_name(const char *name)
{
    return read_cell(name) == READS_AS_NAME;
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
        if (field->is_name_hidden && text_mentions(folded, field->key))
            return true;
    }
    return false;
}
