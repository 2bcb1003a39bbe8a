#include "personal.h"

#include "person_words.h"

enum {
    MIN_SEARCHED_DIGITS = 9, /* of any number that personal_search knows */
    MAX_DIGITS = 19,
    MIN_PHONE_DIGITS = 6,
    MAX_PHONE_DIGITS = 15,
    MIN_WORDY_LETTERS = 8, /* beside digits */
    MAX_LABEL_BYTES = 6,
    MAX_SAMPLED_BYTES = 300, /* bytes; a longer value is judged by its start */
};

const char *const PERSONAL_NAMES[] = {"",
                                      "e-mail addresses",
                                      "card numbers",
                                      "IBANs or account numbers",
                                      "national id, tax or passport numbers",
                                      "phone numbers",
                                      "passwords, hashes or tokens",
                                      "IP addresses",
                                      "birth dates",
                                      "street addresses",
                                      "names of people",
                                      NULL};

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte & 0x80;
}

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* In a form, 9 stands for a digit, A for a letter and X for either. */
static bool starts_with_form(Text text, const char *form)
{
    for (gsize i = 0; form[i]; i++) {
        if (i == text.length)
            return false;
        char byte = text.bytes[i];
        if (!(form[i] == '9'   ? is_digit(byte)
              : form[i] == 'A' ? g_ascii_isalpha(byte)
              : form[i] == 'X' ? g_ascii_isalnum(byte)
                               : form[i] == byte))
            return false;
    }
    return true;
}

static bool has_form(Text text, const char *form)
{
    return text.length == strlen(form) && starts_with_form(text, form);
}

static int number_at(const char *digits, int count)
{
    int number = 0;
    for (int i = 0; i < count; i++)
        number = 10 * number + digits[i] - '0';
    return number;
}

/* `at` is the @. The host rules out orders@2.total and logo@2x.png. */
static bool is_email_at(Text text, const char *at)
{
    if (at == text.bytes || !(is_word_byte(at[-1]) || is_one_of(at[-1], "_-+.'\"")))
        return false;
    const char *host = at + 1;
    const char *end = host;
    bool has_domain = false;
    for (; end < text_end(text) && (is_word_byte(*end) || is_one_of(*end, "-._")); end++)
        has_domain |= *end == '.' && end > host && end + 2 < text_end(text) &&
                      is_word_byte(end[1]) && !is_digit(end[1]) && is_word_byte(end[2]);
    Text rest = text_between(host, end);
    return has_domain && !starts_with_form(rest, "9.") && !starts_with_form(rest, "99.") &&
           !starts_with_form(rest, "9x.");
}

static bool holds_email(Text text)
{
    for (const char *at = text.bytes; (at = memchr(at, '@', (gsize)(text_end(text) - at))); at++)
        if (is_email_at(text, at))
            return true;
    return false;
}

static bool passes_luhn(const char *digits, guint count)
{
    int sum = 0;
    for (guint place = 0; place < count; place++) {
        int digit = (digits[count - 1 - place] - '0') * (int)(1 + place % 2);
        sum += digit % 10 + digit / 10;
    }
    return sum % 10 == 0;
}

static bool is_card_shaped(const char *digits, guint count)
{
    if (count < MIN_CARD_LENGTH)
        return false;
    int start = number_at(digits, 4);
    int first_two = start / 100;
    if (count == MIN_CARD_LENGTH)
        return first_two == 30 || first_two == 36 || first_two == 38;
    if (count == 15)
        return first_two == 34 || first_two == 37;
    if (count == 16)
        return (start >= 2200 && start <= 2720) || first_two == 35 ||
               (first_two >= 40 && first_two < 70);
    return count == MAX_DIGITS && (*digits == '4' || *digits == '6');
}

static bool could_begin_card(Text run)
{
    if (run.length != 4)
        return run.length <= MAX_DIGITS && is_card_shaped(run.bytes, (guint)run.length);
    return *run.bytes >= '2' && *run.bytes <= '6' && number_at(run.bytes, 4) >= 2200;
}

/* A card is written in one group, or in groups of three to six digits of which the first has four.
 * Other numbers may follow it, as an expiry date does. */
static void search_card(PersonalEvidence *evidence, const char *at, const char *end)
{
    char digits[MAX_DIGITS];
    guint count = 0;
    bool is_shaped = false;
    for (char separator = 0;; at++) {
        guint before = count;
        for (; at < end && is_digit(*at); at++) {
            if (count == MAX_DIGITS)
                break;
            digits[count++] = *at;
        }
        guint group = count - before;
        bool is_cut = at < end && (is_digit(*at) || g_ascii_isxdigit(*at));
        if (is_cut || (before && (group < 3 || group > 6)))
            break;
        if (is_card_shaped(digits, count)) {
            is_shaped = true;
            if (passes_luhn(digits, count)) {
                evidence->card_checked++;
                break;
            }
        }
        if (at == end || (before ? *at != separator : group != 4 || !is_one_of(*at, " -.")))
            break;
        separator = *at;
    }
    evidence->card_shaped += is_shaped;
}

static guint iban_length(const char *country)
{
    static const char lengths[] =
        "AD24AE23AL28AT20AZ28BA20BE16BG22BH22BR29BY28CH21CR22CY28CZ24DE22DK18DO28EE20EG29ES24FI18"
        "FO18FR27GB22GE22GI23GL18GR27GT28HR21HU28IE22IL23IQ23IS26IT27JO30KW30KZ20LB28LI21LT20LU20"
        "LV21MC27MD24ME22MK19MR27MT31MU30NL18NO15PK24PL28PS29PT25QA29RO24RS22SA24SE24SI19SK24SM27"
        "TN24TR26UA29VA22XK20";
    for (const char *entry = lengths; *entry; entry += strlen("DE22"))
        if (entry[0] == g_ascii_toupper(country[0]) && entry[1] == g_ascii_toupper(country[1]))
            return (guint)number_at(entry + 2, 2);
    return 0;
}

static int add_to_remainder(int remainder, char byte)
{
    return is_digit(byte) ? (remainder * 10 + byte - '0') % 97
                          : (remainder * 100 + g_ascii_toupper(byte) - 'A' + 10) % 97;
}

static bool starts_with_iban(Text text)
{
    guint length = starts_with_form(text, "AA99") ? iban_length(text.bytes) : 0;
    if (!length)
        return false;
    const char *at = text.bytes + strlen("DE89");
    int remainder = 0;
    for (guint count = strlen("DE89"); count < length; count++) {
        at += count % 4 == 0 && at < text_end(text) && is_one_of(*at, " -");
        if (at == text_end(text) || !g_ascii_isalnum(*at))
            return false;
        remainder = add_to_remainder(remainder, *at++);
    }
    for (gsize i = 0; i < strlen("DE89"); i++)
        remainder = add_to_remainder(remainder, text.bytes[i]);
    return remainder == 1 && (at == text_end(text) || !g_ascii_isalnum(*at));
}

/* The digits and punctuation that a phone number could be made of. */
typedef struct {
    const char *end;
    guint digits;
    guint groups;
    guint dots;
} PhoneShape;

static PhoneShape take_phone_shape(Text text)
{
    PhoneShape taken = {text.bytes, 0, 0, 0};
    guint gap = 0;
    guint dots = 0;
    for (const char *at = text.bytes; at < text_end(text) && gap <= strlen(") - "); at++) {
        if (is_digit(*at)) {
            taken =
                (PhoneShape){at + 1, taken.digits + 1, taken.groups + (gap || !taken.digits), dots};
            gap = 0;
        } else if (is_one_of(*at, " -./()")) {
            dots += *at == '.';
            gap++;
        } else {
            break;
        }
    }
    return taken;
}

/* `text` follows the plus. One dot is a decimal point, unless it stands as in +1.2128891442. */
static bool is_international(Text text)
{
    PhoneShape number = take_phone_shape(text);
    if (number.digits < MIN_SEARCHED_DIGITS || number.digits > MAX_PHONE_DIGITS ||
        *text.bytes == '0' || starts_with_form(text, "9999-99-99"))
        return false;
    if (number.dots)
        return number.dots >= 3 || (number.dots == 2 && number.groups <= 4 &&
                                    !memchr(text.bytes, ' ', (gsize)(number.end - text.bytes)));
    return number.groups > 1 || number.digits > MIN_SEARCHED_DIGITS + 1;
}

/* Whether the text begins with the form, and no more of the same code follows. */
static bool starts_with_number(Text text, const char *form)
{
    gsize length = strlen(form);
    if (!starts_with_form(text, form))
        return false;
    Text rest = text_between(text.bytes + length, text_end(text));
    return !starts_with_form(rest, "9") && !starts_with_form(rest, "-X") &&
           !starts_with_form(rest, ".9");
}

static bool starts_with_us_phone(Text text)
{
    static const char *const forms[] = {"999-999-9999", "999.999.9999",  "999) 999-9999",
                                        "999)999-9999", "999) 999 9999", "1-999-999-9999",
                                        "999) 9999999"};
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (starts_with_number(text, forms[i]))
            return text.bytes[*forms[i] == '1' ? 2 : 0] >= '2';
    return false;
}

static bool starts_with_ssn(Text text)
{
    return starts_with_number(text, "999-99-9999") && number_at(text.bytes, 3) &&
           number_at(text.bytes + 4, 2) && number_at(text.bytes + 7, 4);
}

/* `run` is a whole run of digits in the text. Its length rules out most forms at once. */
static void search_number(PersonalEvidence *evidence, Text text, Text run)
{
    const char *at = run.bytes;
    Text rest = text_between(at, text_end(text));
    gsize offset = (gsize)(at - text.bytes);
    char before = (char)(offset ? at[-1] : ' ');
    char two_before = (char)(offset > 1 ? at[-2] : ' ');
    if (g_ascii_isalpha(before) && g_ascii_isalpha(two_before) &&
        (offset == 2 || !g_ascii_isalnum(at[-3])))
        evidence->is_found[PERSONAL_IBAN] |= starts_with_iban(text_between(at - 2, text_end(text)));
    /* These digits are the fraction of a number, or lie within a hash. */
    if ((before == '.' && is_digit(two_before)) ||
        (g_ascii_isxdigit(before) && (is_digit(two_before) || offset == 1)))
        return;
    if (could_begin_card(run))
        search_card(evidence, at, text_end(text));
    if (is_word_byte(before) || (before == '-' && is_word_byte(two_before)))
        return;
    if ((before == '+' && !is_word_byte(two_before)) || (before == '(' && two_before == '+'))
        evidence->is_found[PERSONAL_PHONE] |= is_international(rest);
    if (rest.length < strlen("999-99-9999") || (run.length != 3 && !text_starts_with(rest, "1-")))
        return;
    evidence->is_found[PERSONAL_PHONE] |= starts_with_us_phone(rest);
    evidence->is_found[PERSONAL_NATIONAL_ID] |= starts_with_ssn(rest);
}

/* Counts the digits, and counts each @ as MIN_SEARCHED_DIGITS. Most values stay below that, and
 * this finds out eight bytes at a time without a branch. */
static gsize count_evidence(Text text)
{
    gsize weight = 0;
    gsize done = 0;
    for (; done + sizeof(guint64) <= text.length; done += sizeof(guint64)) {
        guint64 word = 0;
        memcpy(&word, text.bytes + done, sizeof word);
        guint64 ascii = ~word & TOP_BITS;
        guint64 low = word & ~TOP_BITS;
        guint64 digits = ~((low ^ '0' * EACH_BYTE) + (0x80 - 10) * EACH_BYTE) & ascii;
        guint64 signs = ~((low ^ '@' * EACH_BYTE) + 0x7F * EACH_BYTE) & ascii;
        weight += ((digits >> 7) + (signs >> 7) * MIN_SEARCHED_DIGITS) * EACH_BYTE >> 56;
    }
    for (; done < text.length; done++)
        weight += is_digit(text.bytes[done]) + (text.bytes[done] == '@') * MIN_SEARCHED_DIGITS;
    return weight;
}

void personal_search(PersonalEvidence *evidence, Text text)
{
    if (count_evidence(text) < MIN_SEARCHED_DIGITS)
        return;
    evidence->is_found[PERSONAL_EMAIL] |= holds_email(text);
    for (const char *at = text.bytes; at < text_end(text); at++) {
        if (!is_digit(*at))
            continue;
        const char *start = at;
        while (at + 1 < text_end(text) && is_digit(at[1]))
            at++;
        search_number(evidence, text, text_between(start, at + 1));
    }
}

/* One number in ten has a valid check digit by chance. The column holds cards if at least half of
 * its numbers have one, or if the excess over chance is more than four standard deviations. One
 * deviation is 0.3 times the square root of the count. */
static bool has_cards(const PersonalEvidence *evidence)
{
    double shaped = (double)evidence->card_shaped;
    double excess = (double)evidence->card_checked - shaped / 10;
    return evidence->card_checked && (2 * evidence->card_checked >= evidence->card_shaped ||
                                      (excess > 0 && excess * excess > 16 * 0.09 * shaped));
}

PersonalKind personal_found(const PersonalEvidence *evidence)
{
    for (PersonalKind kind = PERSONAL_EMAIL; kind < PERSONAL_KINDS; kind++)
        if (kind == PERSONAL_CARD ? has_cards(evidence) : evidence->is_found[kind])
            return kind;
    return PERSONAL_NONE;
}

bool text_holds_personal(Text text)
{
    PersonalEvidence evidence = {0};
    personal_search(&evidence, text);
    return evidence.card_checked || personal_found(&evidence);
}

static bool has_spanish_check_letter(Text text)
{
    if (!has_form(text, "X9999999A"))
        return false;
    char first = g_ascii_toupper(*text.bytes);
    int lead = is_digit(first) ? first - '0' : first - 'X';
    int number = lead * 10000000 + number_at(text.bytes + 1, 7);
    return lead >= 0 && "TRWAGMYFPDXBNJZSQVHLCKE"[number % 23] == g_ascii_toupper(text.bytes[8]);
}

static bool has_french_check_digits(Text text)
{
    int remainder = 0;
    char digits[15];
    guint count = 0;
    for (gsize i = 0; i < text.length; i++) {
        if (text.bytes[i] == ' ')
            continue;
        if (!is_digit(text.bytes[i]) || count == sizeof digits)
            return false;
        remainder = count < 13 ? add_to_remainder(remainder, text.bytes[i]) : remainder;
        digits[count++] = text.bytes[i];
    }
    return count == sizeof digits && is_one_of(*digits, "12") &&
           number_at(digits + 13, 2) == 97 - remainder;
}

static bool is_day_and_month(const char *day, const char *month)
{
    return number_at(day, 2) >= 1 && number_at(day, 2) <= 31 && number_at(month, 2) >= 1 &&
           number_at(month, 2) <= 12;
}

static bool is_national_id(Text text)
{
    static const char *const forms[] = {
        "AAAAAA99A99A999A", /* Italy */
        "AA 99 99 99 A",    /* United Kingdom */
        "756.9999.9999.99", /* Switzerland */
        "99.99.99-999.99",  /* Belgium */
        "999.999.999-99",   /* Brazil */
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (has_form(text, forms[i]))
            return true;
    const char *at = text.bytes;
    /* The Nordic countries begin with the birth date. */
    if (has_form(text, "999999-9999") || has_form(text, "999999-999A"))
        return is_day_and_month(at, at + 2) || is_day_and_month(at + 4, at + 2);
    if (has_form(text, "99999999-9999"))
        return (*at == '1' || *at == '2') && is_day_and_month(at + 6, at + 4) &&
               number_at(at, 4) < 2020;
    return (has_form(text, "AA999999A") && is_one_of(at[8], "ABCD")) ||
           has_spanish_check_letter(text) || has_french_check_digits(text);
}

static int weighted_sum(Text digits, const int *weights)
{
    int sum = 0;
    for (gsize i = 0; i < digits.length; i++)
        sum += (digits.bytes[i] - '0') * weights[i];
    return sum;
}

static void sample_check_digits(PersonalEvidence *evidence, Text text)
{
    static const int bsn[] = {9, 8, 7, 6, 5, 4, 3, 2, -1};
    static const int pesel[] = {1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1};
    evidence->eleven_proof += has_form(text, "999999999") && weighted_sum(text, bsn) % 11 == 0;
    evidence->pesel_proof += has_form(text, "99999999999") && weighted_sum(text, pesel) % 10 == 0;
}

static bool is_secret(Text text)
{
    static const char *const openings[] = {"$2a$",   "$2b$",    "$2y$",  "$argon2",  "$1$",
                                           "$5$",    "$6$",     "$y$",   "$pbkdf2",  "$P$",
                                           "pbkdf2", "scrypt:", "{SSHA", "sk_live_", "sk_test_",
                                           "ghp_",   "xoxb",    "AKIA",  "eyJ",      "Bearer "};
    for (gsize i = 0; i < G_N_ELEMENTS(openings); i++)
        if (text.length >= 20 && text_starts_with(text, openings[i]))
            return true;
    bool has_letter = false;
    for (gsize i = 0; i < text.length; i++) {
        if (!g_ascii_isxdigit(text.bytes[i]))
            return false;
        has_letter |= !is_digit(text.bytes[i]);
    }
    /* MD5, SHA-1, SHA-256 and SHA-512. */
    return has_letter &&
           (text.length == 32 || text.length == 40 || text.length == 64 || text.length == 128);
}

/* A version like 1.2.0.14 has small numbers only. */
static bool starts_with_ipv4(Text text)
{
    bool is_likely = text_starts_with(text, "10.");
    const char *at = text.bytes;
    for (int part = 0; part < 4; part++) {
        if (part && (at == text_end(text) || *at++ != '.'))
            return false;
        const char *start = at;
        while (at < text_end(text) && is_digit(*at) && at - start <= 3)
            at++;
        int number = number_at(start, (int)(at - start));
        if (at == start || number > 255 || (*start == '0' && at - start > 1))
            return false;
        is_likely |= number >= (part ? 100 : 20);
    }
    return is_likely && !starts_with_form(text_between(at, text_end(text)), ".9");
}

static bool is_ipv6(Text text)
{
    for (gsize i = 0; i < text.length; i++)
        if (!g_ascii_isxdigit(text.bytes[i]) && text.bytes[i] != ':')
            return false;
    guint colons = text_count(text, text_of(":"));
    return colons == 7 || (colons >= 2 && text.length > 4 && text_count(text, text_of("::")) == 1);
}

static bool holds_ip_address(Text text)
{
    for (const char *at = text.bytes; at < text_end(text); at++)
        if (is_digit(*at) && (at == text.bytes || (!is_word_byte(at[-1]) && at[-1] != '.')) &&
            starts_with_ipv4(text_between(at, text_end(text))))
            return true;
    return is_ipv6(text);
}

static bool is_date_shaped(Text text)
{
    static const char *const forms[] = {"99.99.9999", "99/99/9999", "99-99-9999", "9999-99-99",
                                        "9999/99/99", "9999.99.99", "99 99 9999"};
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (starts_with_form(text, forms[i]) &&
            !starts_with_form(text_between(text.bytes + strlen(forms[i]), text_end(text)), "9"))
            return true;
    return false;
}

/* An extension, a label or a second number may follow it. */
static void sample_phone(PersonalEvidence *evidence, Text text)
{
    while (text.length && !is_digit(*text.bytes) && !is_one_of(*text.bytes, "+("))
        text = text_between(text.bytes + 1, text_end(text));
    bool has_plus = text_take(&text, "+") || text_take(&text, "(+");
    PhoneShape number = take_phone_shape(text);
    if (number.digits < MIN_PHONE_DIGITS || is_date_shaped(text))
        return;
    evidence->dialable++;
    bool has_area = text_take(&text, "(");
    bool is_decimal = number.dots == 1 && number.groups == 2;
    if (number.digits < 8 || number.digits > MAX_PHONE_DIGITS || is_decimal)
        return;
    bool has_trunk_prefix = *text.bytes == '0' && text.bytes[1] != '0';
    if (number.groups == 1 && !has_plus)
        evidence->trunk_prefixed +=
            has_trunk_prefix && (number.digits == 10 || number.digits == 11);
    else
        evidence->alike[PERSONAL_PHONE] +=
            has_area || (has_plus && *text.bytes != '0') || has_form(text, "999 999 9999") ||
            (number.digits >= 9 && number.digits <= 12 && has_trunk_prefix) ||
            (number.digits >= 11 && starts_with_form(text, "009") && text.bytes[2] != '0');
}

void personal_sample(PersonalEvidence *evidence, Text text)
{
    text.length = MIN(text.length, MAX_SAMPLED_BYTES);
    text = text_trim(text_between(text.bytes, text_find_invalid(text)));
    /* Programs put a ' before a plus, and a .0 after a number. */
    text_take(&text, "'");
    text_take_last(&text, ".0");
    if (!text.length)
        return;
    guint digits = 0;
    guint letters = 0;
    for (gsize i = 0; i < text.length; i++) {
        digits += is_digit(text.bytes[i]);
        letters += g_ascii_isalpha(text.bytes[i]) || text.bytes[i] & 0x80;
    }
    evidence->sampled++;
    evidence->with_letters += letters > 0;
    evidence->short_labels += text.length <= MAX_LABEL_BYTES && starts_with_form(text, "AA");
    evidence->wordy += letters >= (digits ? MIN_WORDY_LETTERS : 2);
    evidence->max_digits = MAX(evidence->max_digits, digits);
    evidence->alike[PERSONAL_SECRET] += is_secret(text);
    if (digits >= 4 || memchr(text.bytes, ':', text.length))
        evidence->alike[PERSONAL_IP_ADDRESS] += holds_ip_address(text);
    if (digits >= MIN_PHONE_DIGITS) {
        evidence->alike[PERSONAL_NATIONAL_ID] += is_national_id(text);
        sample_check_digits(evidence, text);
        if (!letters || is_one_of(*text.bytes, "0123456789+(Tt"))
            sample_phone(evidence, text);
    }
    if (letters >= 3 && digits)
        evidence->alike[PERSONAL_STREET] += person_is_street_address(text);
    if (letters >= 3 && !digits) {
        NameLikeness likeness = person_name_likeness(text);
        evidence->alike[PERSONAL_NAME] += likeness.is_known;
        evidence->two_names += likeness.has_two_names;
    }
}
