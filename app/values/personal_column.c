/* A name counts if it has one of the terms below as whole words: first_name, FirstName and
 * firstname all have the term "firstname", while iphone_revenue has no "phone". It does not count
 * if the column is about that thing rather than holding it, as phone_type and AddressID are. Nor
 * does it if the values cannot be of that kind, as the prices in mobile_price cannot be phones. */
#include "personal_column.h"

#include "base/name.h"
#include "word_list.h"

enum {
    MAX_TERM_WORDS = 5,
    MAX_NAME_BYTES = 200, /* bytes; a longer one is a sentence, and would take long to judge */
    MIN_ID_DIGITS = 5,
    MIN_PHONE_DIGITS = 9, /* with its area code */
    MIN_CARD_DIGITS = 12,
    MIN_FOR_A_CHECK = 5, /* values, since a check digit is right by chance in one of ten */
};

static const char *const TERMS[PERSONAL_KINDS] = {
    [PERSONAL_EMAIL] = "email emails emailaddress emailadresse mailaddress mailadresse courriel "
                       "correoelectronico epost",
    [PERSONAL_CARD] = "card creditcard debitcard cardnumber ccnumber ccnum cc pan kreditkarte "
                      "kartennummer carte tarjeta carta cartao",
    [PERSONAL_IBAN] = "iban bankaccount kontonummer bankkonto rekeningnummer comptebancaire "
                      "cuentabancaria",
    [PERSONAL_NATIONAL_ID] =
        "ssn socialsecurity socsec socsecid socialinsurance nationalid nationalidentity "
        "nationalinsurance nationalnumber nino ninumber nhs personalid citizenid idcard "
        "identitycard passport passportid taxid taxnumber taxno taxpayer taxpayerid tin "
        "itin driverslicense driverlicense drivinglicence driverslicence reisepass "
        "passnummer personalausweis ausweis steuerid steuernummer "
        "steueridentifikationsnummer sozialversicherungsnummer sozialversicherung "
        "sozialversicherungsnr insurancenumber personalnumber vatnumber vatid svnr ahv "
        "passeport nir securitesociale numerofiscal numsecu numerosecu dni nie nif curp "
        "pasaporte seguridadsocial codicefiscale passaporto passaporte cpf contribuinte "
        "bsn burgerservicenummer paspoort rijksregisternummer pesel nip paszport "
        "personnummer fodselsnummer cpr henkilotunnus hetu",
    [PERSONAL_PHONE] = "phone phones telephone tel tele ph mobile mob cell cellphone cellular fax "
                       "telefax msisdn whatsapp contactnumber contactno telefon telefonnummer "
                       "rufnummer handy mobil mobilfunk festnetz portable telefono tfno tlf movil "
                       "celular cellulare telefone telemovel telefoon mobiel gsm telefonu komorka "
                       "puhelin",
    [PERSONAL_SECRET] =
        "password passwords passwd pwd pw passphrase passcode pin hash salt token "
        "secret apikey accesskey secretkey privatekey sessionkey cvv cvc otp passwort "
        "kennwort motdepasse mdp contrasena senha palavrapasse wachtwoord haslo "
        "losenord adgangskode salasana",
    [PERSONAL_IP_ADDRESS] = "ip ipaddress ipaddr ipadresse adresseip remoteaddr",
    [PERSONAL_BIRTH_DATE] =
        "dob birthdate birthday bday datenaissance fechanacimiento birthdt dateofbirth "
        "datebirth born birth geburtsdatum geburtstag gebdatum gebdat geboren naissance "
        "nacimiento nascita nascimento geboortedatum urodzenia fodelsedatum fodselsdato "
        "syntymaaika",
    [PERSONAL_STREET] =
        "address addr street streetaddress addressline adresse anschrift strasse rue "
        "direccion domicilio calle indirizzo endereco morada rua adres straat ulica "
        "adress gatuadress osoite",
    [PERSONAL_NAME] =
        "firstname lastname middlename fullname givenname familyname maidenname surname "
        "forename nickname fname lname firstnm lastnm namefirst namelast displayname "
        "billingname shiptoname accountholder contactperson emergencycontact username "
        "login loginid loginname cardholder vorname nachname familienname geburtsname "
        "benutzername ansprechpartner prenom nomdefamille nomcomplet apellido apellidos "
        "nombrecompleto cognome sobrenome apelido nomecompleto voornaam achternaam imie "
        "nazwisko fornamn efternamn fornavn efternavn etternavn etunimi sukunimi",
};

/* These name a person only beside a role, or in a table of people. */
static const char NAME_WORDS[] = "name names nm nom nombre nome naam namn navn nimi";

static const char ROLES[] =
    "applicant applicants author beneficiary buyer candidate candidates child "
    "citizen citizens client clients contact contacts cust customer customers "
    "doctor doctors donor donors driver drivers emp employee employees father "
    "guardian guest guests holder insured manager member members mother nurse owner "
    "passenger passengers patient patients payee people person persons physician "
    "recipient resident residents sender spouse staff student students subscriber "
    "subscribers teacher user users kunde kunden mitarbeiter personen patienten "
    "benutzer inhaber employe employes salarie personne personnes cliente clientes "
    "empleado empleados paciente pacientes persona personas clienti dipendente "
    "paziente klant klanten medewerker klient pracownik kund";

/* Only a table of people has a column that ends in one of these. */
static const char TRAITS[] =
    "gender sex salary diagnosis nationality occupation religion ethnicity geschlecht "
    "gehalt diagnose beruf sexe salaire nationalite sexo salario sesso stipendio "
    "geslacht salaris plec";

static const char THINGS[] =
    "airport airports article articles brand brands categories category cities city "
    "companies company countries country department departments item items location "
    "locations part parts place places product products project projects region regions "
    "sensor sensors shop shops state states station stations store stores supplier "
    "suppliers team teams territory territories town towns vendor vendors artikel orte "
    "produkte stadte produits villes ciudades productos prodotti producten";

static const char FIRST_PARTS[] = "first given";
static const char LAST_PARTS[] = "last family";

/* Names join these to a term without a break, as in workphone and telno. */
static const char PREFIXES[] =
    "home work office business private personal primary main alt billing shipping "
    "mailing day evening my privat mobile";
static const char SUFFIXES[] = "no nr num nbr number nummer numero addr address hash";

/* After a term, these make the column a fact about the thing. */
static const char ATTRIBUTES[] =
    "id key type types typ kind category class status state flag count cnt total "
    "sum amount price cost fee revenue sales rate ratio share percent pct score "
    "length size model brand vendor carrier provider network plan os version format "
    "domain country city town region place prefix verified valid confirmed enabled "
    "consent optin opt sent opened opens clicks subject template campaign at on "
    "updated changed modified created expiry expires expiration issued reset policy "
    "algorithm usage used minutes calls users visits sessions traffic bytes color "
    "colour level weight year month quality source method lieu lugar luogo pays "
    "ville";

/* Before a term, these make the column a fact about the thing. */
static const char QUANTIFIERS[] =
    "has is use uses count total avg max min sum place country city year month lieu "
    "lugar luogo pays ville annee commit git file row content block";

static const char CODE_WORDS[] =
    "version ver build release firmware oid sku isbn ean upc gtin barcode part "
    "article item product order invoice tracking serial commit revision checksum md "
    "sha etag";

static bool is_term(const char *terms, const char *joined)
{
    if (word_list_has(terms, joined))
        return true;
    for (gsize cut = 2; cut + 2 <= strlen(joined); cut++) {
        g_autofree char *head = g_strndup(joined, cut);
        const char *tail = joined + cut;
        if ((word_list_has(SUFFIXES, tail) && word_list_has(terms, head)) ||
            (word_list_has(terms, tail) &&
             (word_list_has(PREFIXES, head) || word_list_has(ROLES, head))))
            return true;
    }
    return false;
}

static bool has_any(const char *list, char *const *words, guint count)
{
    for (guint i = 0; i < count; i++)
        if (word_list_has(list, words[i]))
            return true;
    return false;
}

/* Whether the words only qualify a term, like those after "phone" in phone_no, phone_home, phone_us
 * and phone_2. */
static bool are_qualifiers(char *const *words, guint count)
{
    for (guint i = 0; i < count; i++)
        if (strlen(words[i]) > 2 && !is_digit(*words[i]) && !word_list_has(SUFFIXES, words[i]) &&
            !word_list_has(PREFIXES, words[i]) && !word_list_has(ROLES, words[i]))
            return false;
    return true;
}

/* Short numbers could be any amount, as in cell_area, so with them the term must end the name. */
static bool has_term(PersonalKind kind, GStrv words, bool could_be_amount)
{
    guint count = g_strv_length(words);
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint first = 0; first < count && !has_any(QUANTIFIERS, words, first); first++) {
        g_string_truncate(joined, 0);
        for (guint end = first + 1; end <= MIN(count, first + MAX_TERM_WORDS); end++) {
            g_string_append(joined, words[end - 1]);
            if (could_be_amount && !are_qualifiers(words + end, count - end))
                continue;
            if ((end == first + 1 ? is_term : word_list_has)(TERMS[kind], joined->str) &&
                (!has_any(ATTRIBUTES, words + end, count - end) ||
                 (kind == PERSONAL_BIRTH_DATE && g_str_equal(words[count - 1], "on"))))
                return true;
        }
    }
    return false;
}

/* Whether the word joins a role and a name, like customername, kundenname and klantnaam. */
static bool is_role_and_name(const char *word)
{
    for (gsize cut = 3; cut < strlen(word); cut++) {
        g_autofree char *head = g_strndup(word, cut);
        if (word_list_has(NAME_WORDS, word + cut) && word_list_has(ROLES, head))
            return true;
    }
    return false;
}

static bool is_at_least(guint count, const PersonalEvidence *evidence, double fraction)
{
    return count && count >= fraction * evidence->sampled;
}

static GStrv words_of(const char *name)
{
    return word_list_split_name(strlen(name) <= MAX_NAME_BYTES ? name : "");
}

TableSubject table_subject(const char *dataset, const char *const *columns)
{
    g_auto(GStrv) table = words_of(dataset);
    guint length = g_strv_length(table);
    while (length > 1 && is_digit(*table[length - 1]))
        length--;
    const char *noun = length ? table[length - 1] : "";
    TableSubject subject = {word_list_has(ROLES, noun), word_list_has(THINGS, noun), false};
    bool has_first = false;
    bool has_last = false;
    for (int i = 0; columns[i]; i++) {
        g_auto(GStrv) words = words_of(columns[i]);
        guint count = g_strv_length(words);
        subject.is_of_people |=
            count && !subject.is_of_things && word_list_has(TRAITS, words[count - 1]);
        has_first |= count == 1 && word_list_has(FIRST_PARTS, words[0]);
        has_last |= count == 1 && word_list_has(LAST_PARTS, words[0]);
    }
    subject.has_name_parts = has_first && has_last;
    return subject;
}

/* Where the column's name leaves it open, as "name" and "customer" do, the table or the values
 * decide. */
static bool names_people(const PersonalEvidence *evidence, TableSubject subject, GStrv words)
{
    guint count = g_strv_length(words);
    if (!count || word_list_has(ATTRIBUTES, words[count - 1]))
        return false;
    const char *last = words[count - 1];
    bool has_known_names = is_at_least(evidence->alike[PERSONAL_NAME], evidence, 0.15);
    bool has_full_names = is_at_least(evidence->two_names, evidence, 0.9);
    bool could_be_names = evidence->is_unseen || is_at_least(evidence->wordy, evidence, 0.5);
    if (count == 1 && (word_list_has(FIRST_PARTS, last) || word_list_has(LAST_PARTS, last)))
        return subject.has_name_parts && could_be_names;
    if (!has_any(NAME_WORDS, words, count))
        return is_role_and_name(last) || ((word_list_has(ROLES, last) || g_str_equal(last, "by")) &&
                                          (has_known_names || has_full_names));
    /* In customer_company_name the role is not what is named. */
    for (guint i = 0; i < count; i++)
        if (word_list_has(NAME_WORDS, words[i]) &&
            (i ? word_list_has(ROLES, words[i - 1]) : word_list_has(ROLES, last)))
            return true;
    if (count > 1 && !(count == 2 && is_digit(*last)))
        return false;
    return !subject.is_of_things &&
           (has_known_names || has_full_names || (subject.is_of_people && could_be_names));
}

/* Whether the values could be what the column's name says. */
static bool could_be(PersonalKind kind, const PersonalEvidence *evidence, ValueType type)
{
    bool is_text = type == TYPE_TEXT;
    bool is_code = is_text || type == TYPE_INTEGER || type == TYPE_DECIMAL;
    if (evidence->is_unseen)
        return is_text || (kind == PERSONAL_BIRTH_DATE && type_is_temporal(type));
    switch (kind) {
    case PERSONAL_CARD:
        return is_code && evidence->max_digits >= MIN_CARD_DIGITS;
    case PERSONAL_IBAN:
    case PERSONAL_NATIONAL_ID:
        return (is_text && evidence->max_digits) ||
               (is_code && evidence->max_digits >= MIN_ID_DIGITS);
    case PERSONAL_PHONE:
        return is_code && is_at_least(evidence->dialable, evidence, 0.2);
    case PERSONAL_SECRET:
        return is_text || type == TYPE_UUID || type == TYPE_BINARY ||
               (type == TYPE_INTEGER && evidence->max_digits >= 3);
    case PERSONAL_IP_ADDRESS:
        return (is_text && evidence->max_digits >= 4) ||
               (type == TYPE_INTEGER && evidence->max_digits >= 8);
    case PERSONAL_BIRTH_DATE:
        return type == TYPE_DATE || type == TYPE_DATETIME ||
               (is_code && evidence->max_digits >= MIN_ID_DIGITS);
    default:
        return is_text && evidence->with_letters;
    }
}

/* These are also words for other things, like a token BTC, a pin GPIO4 or salt that is low. */
static bool is_short_label(const PersonalEvidence *evidence, GStrv words)
{
    static const char ambiguous[] = "token pin salt";
    guint count = g_strv_length(words);
    return count && word_list_has(ambiguous, words[count - 1]) && evidence->sampled &&
           evidence->short_labels == evidence->sampled;
}

static PersonalKind judge_by_name(const PersonalEvidence *evidence, TableSubject subject,
                                  GStrv words, ValueType type)
{
    bool could_be_amount = type_is_number(type) && evidence->max_digits < MIN_PHONE_DIGITS;
    for (PersonalKind kind = PERSONAL_EMAIL; kind < PERSONAL_KINDS; kind++)
        if (could_be(kind, evidence, type) && has_term(kind, words, could_be_amount) &&
            !(kind == PERSONAL_SECRET && is_short_label(evidence, words)))
            return kind;
    return could_be(PERSONAL_NAME, evidence, type) && names_people(evidence, subject, words)
               ? PERSONAL_NAME
               : PERSONAL_NONE;
}

/* A part number can look like 212-555-0147, and a signed amount like +212 555 014. Such a column is
 * known by its name, and by having no letters. */
static bool holds_other_numbers(const PersonalEvidence *evidence, GStrv words)
{
    static const char amounts[] = "amount balance change delta total betrag saldo montant";
    guint count = g_strv_length(words);
    if (!count || evidence->with_letters)
        return false;
    const char *last = words[count - 1];
    if (count > 1 && word_means_id(last))
        return word_list_has(CODE_WORDS, words[count - 2]);
    return word_list_has(CODE_WORDS, last) || word_list_has(amounts, last);
}

static PersonalKind judge_by_sample(const PersonalEvidence *evidence, TableSubject subject,
                                    GStrv words)
{
    guint count = g_strv_length(words);
    bool is_code = has_any(CODE_WORDS, words, count) || holds_other_numbers(evidence, words);
    bool is_id = is_code || (count && word_means_id(words[count - 1]));
    if (!is_code && evidence->sampled >= MIN_FOR_A_CHECK &&
        is_at_least(MAX(evidence->eleven_proof, evidence->pesel_proof), evidence, 0.9))
        return PERSONAL_NATIONAL_ID;
    if (!is_id && is_at_least(evidence->trunk_prefixed, evidence, 0.8))
        return PERSONAL_PHONE;
    for (PersonalKind kind = PERSONAL_NATIONAL_ID; kind < PERSONAL_KINDS; kind++) {
        /* A place or a product can have a person's name, so one such value proves nothing. Nor do
         * several in a table of things, unless they are full names. */
        bool is_chance =
            kind == PERSONAL_NAME &&
            (evidence->alike[kind] < 2 ||
             (subject.is_of_things && count == 1 && word_list_has(NAME_WORDS, words[0]) &&
              !is_at_least(evidence->two_names, evidence, 0.5)));
        bool is_ruled_out = kind == PERSONAL_SECRET ? is_id : is_code;
        if (!is_chance && !is_ruled_out && is_at_least(evidence->alike[kind], evidence, 1.0 / 3))
            return kind;
    }
    return PERSONAL_NONE;
}

PersonalKind personal_judge(const PersonalEvidence *evidence, TableSubject subject,
                            const char *column, ValueType type)
{
    g_auto(GStrv) words = words_of(column);
    PersonalKind kind = personal_found(evidence);
    if (kind == PERSONAL_PHONE && holds_other_numbers(evidence, words))
        kind = PERSONAL_NONE;
    if (kind || type == TYPE_EMPTY || type == TYPE_BOOLEAN)
        return kind;
    kind = judge_by_name(evidence, subject, words, type);
    return kind ? kind : judge_by_sample(evidence, subject, words);
}

bool word_is_personal(const char *word)
{
    if (strlen(word) > MAX_NAME_BYTES)
        return false;
    for (PersonalKind kind = PERSONAL_EMAIL; kind < PERSONAL_KINDS; kind++)
        if (is_term(TERMS[kind], word))
            return true;
    return word_list_has(NAME_WORDS, word) || word_list_has(ROLES, word) || is_role_and_name(word);
}
