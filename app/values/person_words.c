#include "person_words.h"

enum {
    MAX_NAME_WORDS = 4,
    MAX_ADDRESS_WORDS = 14,
    MAX_WORD_BYTES = 40,
    MAX_HOUSE_NUMBER_BYTES = 6,
};

static const ShortWord GIVEN_NAMES[] = {
    "aaron",      "abigail",     "ada",       "adam",       "adrian",    "adriana",   "agnes",
    "agnieszka",  "ahmed",       "aisha",     "alan",       "albert",    "alberto",   "alejandro",
    "aleksandra", "alessandro",  "alessia",   "alex",       "alexander", "alexandra", "alexandre",
    "alfred",     "ali",         "alice",     "alicia",     "amanda",    "amelia",    "amy",
    "ana",        "anders",      "andre",     "andrea",     "andreas",   "andrew",    "andrzej",
    "angela",     "anita",       "anja",      "ann",        "anna",      "anne",      "annette",
    "annika",     "anthony",     "antoine",   "anton",      "antonio",   "arthur",    "ashley",
    "astrid",     "barbara",     "bart",      "beatriz",    "ben",       "benjamin",  "bernard",
    "bernd",      "bert",        "beth",      "betty",      "bill",      "birgit",    "bjorn",
    "bob",        "bram",        "brandon",   "brenda",     "brian",     "brigitte",  "bruce",
    "bruno",      "camille",     "carl",      "carla",      "carlos",    "carmen",    "carol",
    "carolina",   "caroline",    "catherine", "cecilia",    "charles",   "charlie",   "charlotte",
    "chiara",     "chloe",       "chris",     "christian",  "christina", "christine", "christoph",
    "christophe", "christopher", "claire",    "clara",      "claude",    "claudia",   "cleo",
    "cristina",   "cynthia",     "daan",      "dan",        "daniel",    "daniela",   "daniele",
    "dave",       "david",       "davide",    "deborah",    "denis",     "dennis",    "diana",
    "diane",      "diego",       "dieter",    "dirk",       "dmitri",    "dolores",   "dominique",
    "donald",     "donna",       "dora",      "doris",      "dorothy",   "douglas",   "dylan",
    "eduardo",    "edward",      "elena",     "eleni",      "elisa",     "elisabeth", "elizabeth",
    "ella",       "ellen",       "emil",      "emilia",     "emily",     "emma",      "enrique",
    "eric",       "erik",        "erika",     "erin",       "ethan",     "eva",       "eve",
    "evelyn",     "ewa",         "fatima",    "federico",   "felix",     "fernando",  "filip",
    "finn",       "fiona",       "florian",   "frances",    "francesca", "francesco", "francisco",
    "francois",   "francoise",   "frank",     "franz",      "fred",      "frederic",  "fritz",
    "gabriel",    "gabriele",    "gary",      "georg",      "george",    "gerard",    "gerhard",
    "giorgio",    "giovanni",    "giulia",    "giuseppe",   "gloria",    "grace",     "greg",
    "gregory",    "greta",       "grzegorz",  "guillaume",  "gunter",    "gustav",    "hanna",
    "hannah",     "hans",        "harold",    "harry",      "heather",   "heidi",     "heike",
    "heinz",      "helen",       "helena",    "helene",     "helga",     "helmut",    "hendrik",
    "henk",       "henri",       "henrik",    "henry",      "hugo",      "ian",       "ida",
    "igor",       "ines",        "inge",      "ingrid",     "irene",     "irina",     "isaac",
    "isabel",     "isabella",    "isabelle",  "ivan",       "jack",      "jacob",     "jacqueline",
    "jacques",    "jakub",       "james",     "jan",        "jane",      "janet",     "janice",
    "jason",      "javier",      "jean",      "jeff",       "jeffrey",   "jennifer",  "jens",
    "jeremy",     "jeroen",      "jerry",     "jessica",    "jesus",     "jim",       "joan",
    "joana",      "joanna",      "joao",      "joe",        "johan",     "johann",    "johanna",
    "johannes",   "john",        "jon",       "jonas",      "jonathan",  "joost",     "jorg",
    "jorge",      "jose",        "josef",     "joseph",     "joshua",    "joyce",     "juan",
    "judith",     "judy",        "julia",     "julian",     "julie",     "julien",    "jurgen",
    "justin",     "kai",         "karen",     "karin",      "karl",      "katarzyna", "kate",
    "katharina",  "katherine",   "kathleen",  "katrin",     "keith",     "kelly",     "kenneth",
    "kerstin",    "kevin",       "kimberly",  "klaus",      "krzysztof", "kurt",      "kyle",
    "larry",      "lars",        "laura",     "lauren",     "laurent",   "lea",       "lena",
    "leo",        "leon",        "leonardo",  "liam",       "lily",      "linda",     "lisa",
    "lorenzo",    "lotte",       "louis",     "louise",     "luc",       "luca",      "lucas",
    "lucia",      "lucy",        "luigi",     "luis",       "lukas",     "lukasz",    "luke",
    "maarten",    "magdalena",   "magnus",    "malgorzata", "manfred",   "manon",     "manuel",
    "marc",       "marcel",      "marcin",    "marco",      "marcus",    "marek",     "margaret",
    "maria",      "marianne",    "marie",     "marilyn",    "marina",    "mario",     "mark",
    "markus",     "marta",       "martha",    "martin",     "martina",   "mary",      "mateusz",
    "mathieu",    "matteo",      "matthew",   "matthias",   "maurice",   "max",       "megan",
    "mehmet",     "melanie",     "melissa",   "mia",        "michael",   "michal",    "michel",
    "michele",    "michelle",    "miguel",    "mikael",     "mike",      "mohamed",   "mohammed",
    "monica",     "monika",      "monique",   "muhammad",   "nadia",     "nancy",     "natalia",
    "natalie",    "nathalie",    "nathan",    "nicholas",   "nick",      "nicola",    "nicolas",
    "nicole",     "niels",       "nils",      "nina",       "noah",      "nora",      "olaf",
    "ole",        "olga",        "oliver",    "olivia",     "olivier",   "omar",      "oscar",
    "otto",       "pablo",       "pamela",    "paola",      "paolo",     "pascal",    "patricia",
    "patrick",    "paul",        "paula",     "paulo",      "pawel",     "pedro",     "peter",
    "petra",      "philip",      "philipp",   "philippe",   "pierre",    "piet",      "pieter",
    "pietro",     "pilar",       "piotr",     "priya",      "rachel",    "rafael",    "ralf",
    "ralph",      "ramon",       "raymond",   "rebecca",    "renate",    "rene",      "ricardo",
    "richard",    "rita",        "rob",       "robert",     "roberto",   "roger",     "roland",
    "ronald",     "rosa",        "roy",       "rui",        "russell",   "ruth",      "ryan",
    "sabine",     "salvatore",   "sam",       "samantha",   "samuel",    "sandra",    "sanne",
    "sara",       "sarah",       "scott",     "sean",       "sebastian", "sergei",    "sergio",
    "sharon",     "shirley",     "silvia",    "simon",      "simone",    "sofia",     "sonia",
    "sophia",     "sophie",      "stefan",    "stefano",    "stephane",  "stephanie", "stephen",
    "steve",      "steven",      "susan",     "susanne",    "sven",      "sylvie",    "tanja",
    "teresa",     "terry",       "theo",      "thierry",    "thomas",    "tiago",     "tim",
    "timothy",    "tina",        "tobias",    "tom",        "tomas",     "tomasz",    "tony",
    "tyler",      "ulrich",      "ursula",    "uwe",        "valentina", "valerie",   "vanessa",
    "vera",       "veronica",    "victor",    "victoria",   "vincent",   "vincenzo",  "vladimir",
    "walter",     "wayne",       "wei",       "werner",     "willem",    "william",   "wim",
    "wolfgang",   "xavier",      "yusuf",     "yves",       "yvonne",    "zachary",   "zoe",
    "zofia"};
const SortedWords PERSON_GIVEN_NAMES = {GIVEN_NAMES, G_N_ELEMENTS(GIVEN_NAMES)};

static const ShortWord SURNAMES[] = {
    "adams",      "allen",     "alonso",     "alvarez",   "andersen", "anderson",  "andersson",
    "bailey",     "baker",     "bakker",     "bauer",     "becker",   "bennett",   "bernard",
    "bertrand",   "bianchi",   "bos",        "braun",     "brooks",   "brown",     "campbell",
    "carter",     "chen",      "clark",      "clarke",    "collins",  "colombo",   "conti",
    "cook",       "cooper",    "costa",      "cox",       "davies",   "davis",     "dekker",
    "diaz",       "dubois",    "dupont",     "durand",    "edwards",  "eriksson",  "esposito",
    "evans",      "fernandes", "fernandez",  "ferrari",   "ferreira", "fischer",   "flores",
    "foster",     "fournier",  "garcia",     "gomez",     "gonzalez", "greco",     "gutierrez",
    "hansen",     "harris",    "hartmann",   "hernandez", "hoffmann", "howard",    "huber",
    "hughes",     "jackson",   "jansen",     "janssen",   "jensen",   "jimenez",   "johansson",
    "johnson",    "jones",     "kaminski",   "karlsson",  "kelly",    "khan",      "kim",
    "klein",      "koch",      "kowalczyk",  "kowalski",  "kruger",   "lambert",   "lange",
    "larsen",     "larsson",   "laurent",    "lee",       "lefebvre", "leroy",     "lewandowski",
    "lewis",      "lopez",     "maier",      "marino",    "martin",   "martinez",  "martins",
    "meijer",     "meyer",     "miller",     "mitchell",  "moore",    "morales",   "moreau",
    "moreno",     "morgan",    "morris",     "mueller",   "mulder",   "muller",    "munoz",
    "murphy",     "myers",     "navarro",    "nelson",    "neumann",  "nguyen",    "nielsen",
    "nilsson",    "novak",     "nowak",      "oliveira",  "olsen",    "olsson",    "ortiz",
    "parker",     "patel",     "pedersen",   "peeters",   "pereira",  "perez",     "persson",
    "peters",     "peterson",  "petit",      "phillips",  "ramirez",  "ramos",     "reed",
    "reyes",      "ricci",     "richardson", "richter",   "rivera",   "roberts",   "robinson",
    "rodrigues",  "rodriguez", "rogers",     "romano",    "romero",   "rossi",     "roux",
    "ruiz",       "russo",     "sanchez",    "sanders",   "santos",   "schafer",   "schmid",
    "schmidt",    "schmitt",   "schmitz",    "schneider", "schroder", "schulz",    "schwarz",
    "silva",      "singh",     "smit",       "smith",     "sousa",    "stewart",   "sullivan",
    "svensson",   "taylor",    "thompson",   "torres",    "turner",   "visser",    "wagner",
    "walker",     "wang",      "ward",       "watson",    "weber",    "williams",  "wilson",
    "wisniewski", "wojcik",    "wright",     "young",     "zhang",    "zimmermann"};
const SortedWords PERSON_SURNAMES = {SURNAMES, G_N_ELEMENTS(SURNAMES)};

static const char TITLES[] = "mr mrs ms miss dr prof herr frau mme mlle sr sra dhr mevr";

/* A text with one of these words, like "John Wayne Airport" or "Santa Maria", is not a person's
 * name. */
static const ShortWord EXCLUDED_WORDS[] = {
    "ab",       "ag",          "air",      "airlines",  "airport",  "airways",    "and",
    "arpt",     "associates",  "avenue",   "bank",      "bay",      "beach",      "bv",
    "center",   "centre",      "city",     "club",      "co",       "college",    "company",
    "corp",     "corporation", "county",   "east",      "field",    "fort",       "gmbh",
    "group",    "holdings",    "hospital", "hotel",     "inc",      "institute",  "international",
    "intl",     "island",      "islands",  "lake",      "limited",  "llc",        "ltd",
    "market",   "memorial",    "mount",    "municipal", "new",      "north",      "of",
    "park",     "plc",         "port",     "regional",  "republic", "river",      "road",
    "sa",       "saint",       "san",      "santa",     "sao",      "sarl",       "school",
    "services", "shop",        "south",    "spa",       "st",       "station",    "store",
    "street",   "supply",      "systems",  "the",       "united",   "university", "valley",
    "west"};
const SortedWords PERSON_EXCLUDED_WORDS = {EXCLUDED_WORDS, G_N_ELEMENTS(EXCLUDED_WORDS)};

static const char STREET_WORDS[] =
    "apt suite street road rd avenue ave lane ln boulevard blvd court ct crescent "
    "terrace parkway pkwy highway hwy rue allee chemin impasse quai calle avenida "
    "avda paseo plaza carrer viale piazza corso rua travessa praca ul ulica aleja "
    "strasse str weg platz gasse";

/* These are streets only at the end of "12 Elm Drive", or at the start of "Via Roma 12". */
static const char LAST_STREET_WORDS[] = "st drive dr way place pl close circle square sq";

static const char *const STREET_ENDINGS[] = {"strasse", "str",  "weg",    "platz", "gasse", "allee",
                                             "straat",  "laan", "gracht", "plein", "gatan", "vagen",
                                             "vej",     "gade", "veien",  "katu",  NULL};

typedef struct {
    guint count;
    guint capitalised;
    bool has_other_marks; /* it has other characters than letters and the punctuation of names */
    char words[MAX_ADDRESS_WORDS][MAX_WORD_BYTES + 1];
} WordSplit;

static void add_letter(char *word, gsize *length, const char *at)
{
    char letter[8] = {g_ascii_tolower(*at)};
    if (*at & 0x80) {
        g_unichar_to_utf8(g_unichar_tolower(g_utf8_get_char(at)), letter);
        g_autofree char *plain = g_str_to_ascii(letter, "C");
        g_strlcpy(letter, plain, sizeof letter);
    }
    for (int i = 0; letter[i] && *length < MAX_WORD_BYTES; i++)
        word[(*length)++] = letter[i];
    word[*length] = '\0';
}

/* Finds the text's runs of letters, in lower case and without accents. Fails if there are none, or
 * more than `max_count`. */
static bool split_words(WordSplit *found, Text text, guint max_count)
{
    found->count = found->capitalised = 0;
    found->has_other_marks = false;
    gsize length = 0;
    for (const char *at = text.bytes; at < text_end(text); at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!g_unichar_isalpha(c)) {
            found->has_other_marks |= !c || (c < 0x80 && !strchr(" ,.'-", (int)c));
            length = 0;
            continue;
        }
        if (!length && found->count == max_count)
            return false;
        found->capitalised += !length && g_unichar_isupper(c);
        found->count += !length;
        add_letter(found->words[found->count - 1], &length, at);
    }
    return found->count > 0;
}

NameLikeness person_name_likeness(Text text)
{
    WordSplit found;
    if (!split_words(&found, text, MAX_NAME_WORDS) || found.has_other_marks)
        return (NameLikeness){false, false};
    for (guint i = 0; i < found.count; i++)
        if (word_list_has_sorted(PERSON_EXCLUDED_WORDS, found.words[i]))
            return (NameLikeness){false, false};
    const char *first = found.words[0];
    const char *last = found.words[found.count - 1];
    bool is_inverted =
        memchr(text.bytes, ',', text.length) && word_list_has_sorted(PERSON_GIVEN_NAMES, last);
    return (NameLikeness){
        .is_known = word_list_has_sorted(PERSON_GIVEN_NAMES, first) ||
                    word_list_has_sorted(PERSON_SURNAMES, last) || is_inverted ||
                    (found.count > 1 && word_list_has(TITLES, first)),
        .has_two_names = found.count >= 2 && found.count <= 3 && found.capitalised == found.count,
    };
}

static bool has_street_ending(const char *word)
{
    for (int i = 0; STREET_ENDINGS[i]; i++)
        if (strlen(word) > strlen(STREET_ENDINGS[i]) + 2 &&
            g_str_has_suffix(word, STREET_ENDINGS[i]))
            return true;
    return false;
}

/* The house number comes first, or follows the street's name. */
static bool is_street_line(Text line)
{
    WordSplit found;
    if (!memchr(line.bytes, ' ', line.length) || !split_words(&found, line, MAX_ADDRESS_WORDS))
        return false;
    bool begins_with_number = is_digit(*line.bytes);
    if (text_starts_with(line, "PO Box ") || text_starts_with(line, "P.O. Box ") ||
        text_starts_with(line, "Postfach "))
        return true;
    if (found.count > 1 &&
        (begins_with_number ? word_list_has(LAST_STREET_WORDS, found.words[found.count - 1])
                            : g_str_equal(found.words[0], "via") && found.capitalised > 1))
        return true;
    for (guint i = 0; i < found.count; i++) {
        bool is_placed = begins_with_number || i == 0 || (i + 1 == found.count && found.count <= 3);
        const char *word = found.words[i];
        bool is_english = g_str_equal(word, "road") || g_str_equal(word, "lane");
        if (is_placed && ((found.count > 1 && word_list_has(STREET_WORDS, word) &&
                           (begins_with_number || !is_english)) ||
                          has_street_ending(word)))
            return true;
    }
    return false;
}

/* The town may follow a comma. The one in "12, avenue Foch" is part of the street's line. */
bool person_is_street_address(Text text)
{
    const char *comma = memchr(text.bytes, ',', text.length);
    if (!comma || comma - text.bytes <= MAX_HOUSE_NUMBER_BYTES)
        return is_street_line(text);
    return is_street_line(text_between(text.bytes, comma));
}
