#include "sniff.h"

#include "table/survey.h"
#include "values/type.h"

enum {
    SAMPLE_ROWS = 200,
    SAMPLE_BYTES = 256 << 10,
    SAMPLE_CELLS = 64, /* of each row */
};

/* In order of preference: a comma is the likeliest to be there by chance. */
static const char DELIMITERS[] = "\t|;,";

/* How the sample looks in one dialect. */
typedef struct {
    Dialect dialect;
    guint rows;       /* from the first that has a delimiter */
    guint lone_above; /* rows above those, comments apart */
    bool has_gap_above;
    guint width;    /* the commonest count of cells */
    guint agreeing; /* rows of that width */
    guint first_width;
    guint flaws;  /* rows that cannot be read, and stray quotes */
    guint quoted; /* cells */
    guint cells;
    guint muddled;      /* bare cells of text that hold another delimiter, or loose quotes */
    guint spaced;       /* cells after the first that begin with a space */
    guint unspaced;     /* and those that begin with something else */
    guint whole_values; /* rows that are one number or date as they stand */
} Trial;

static bool is_muddled(Text text)
{
    bool has_delimiter = false;
    for (const char *at = DELIMITERS; *at; at++)
        has_delimiter |= memchr(text.bytes, *at, text.length) != NULL;
    return has_delimiter && type_of_value(text) == TYPE_TEXT;
}

static void observe_cells(Trial *trial, const Record *record)
{
    for (guint i = 0; i < MIN(record->count, record->capacity); i++) {
        Cell cell = record->cells[i];
        trial->cells++;
        trial->quoted += cell.is_literal;
        trial->muddled += !cell.is_literal && is_muddled(cell_text(cell));
        if (i && (cell.length || cell.is_literal)) {
            bool is_spaced = !cell.is_literal && *cell.text == ' ';
            trial->spaced += is_spaced;
            trial->unspaced += !is_spaced;
        }
    }
}

static void observe(Trial *trial, const Record *record, GArray *widths)
{
    Text line = text_trim(record->raw);
    if (!line.length) {
        trial->has_gap_above |= !trial->rows && trial->lone_above;
    } else if (*line.bytes == '#' && !trial->rows && (line.length == 1 || line.bytes[1] == ' ')) {
        return;
    } else if (record->count == 1 && !record->flaw && !trial->rows) {
        trial->lone_above++;
        trial->quoted += record->cells[0].is_literal;
    } else {
        trial->first_width = trial->rows++ ? trial->first_width : record->count;
        trial->whole_values += record->count > 1 && type_of_value(line) != TYPE_TEXT;
        trial->flaws += record->flaw != NULL;
        if (!record->flaw) {
            g_array_append_val(widths, record->count);
            observe_cells(trial, record);
        }
    }
}

static Trial try_dialect(const Window *original, Dialect dialect)
{
    Trial trial = {.dialect = dialect};
    Window window = *original;
    g_auto(Scanner) scanner;
    scanner_init(&scanner, dialect);
    scanner_mark(&scanner, &window);
    g_autoptr(Batch) owner = batch_new(SAMPLE_CELLS, 1);
    g_autoptr(GArray) widths = g_array_new(false, false, sizeof(guint));
    while (window.at < window.end && trial.rows + trial.lone_above < SAMPLE_ROWS &&
           window.at - original->at < SAMPLE_BYTES) {
        Record record = {owner->cells, 1, SAMPLE_CELLS, .count = 0};
        if (!scanner_next(&scanner, &window, &record, 0, owner)) {
            /* The window ends inside this record, perhaps for want of a closing quote. */
            Window rest = window;
            rest.is_last = true;
            if (!scanner_next(&scanner, &rest, &record, 0, owner) || (!record.flaw && trial.rows))
                break;
            window.at = rest.at;
        }
        observe(&trial, &record, widths);
    }
    trial.flaws += scanner.stray_quotes;
    trial.width = commonest_count(widths, &trial.agreeing);
    return trial;
}

static double agreement(const Trial *trial)
{
    return trial->rows ? (double)trial->agreeing / trial->rows : 0;
}

static bool is_spaced(const Trial *trial)
{
    return trial->spaced && !trial->unspaced;
}

/* Tries the other ways of quoting, and keeps each that makes the sample more regular. */
static Trial try_delimiter(const Window *window, Text delimiter, const ReadOptions *options)
{
    Dialect dialect = {delimiter, options->quote == UNSTATED ? '"' : (char)options->quote,
                       (char)MAX(options->escape, 0), (Trim)MAX(options->trim, TRIM_NONE)};
    Trial best = try_dialect(window, dialect);
    Text sample = {window->at, MIN((gsize)(window->end - window->at), SAMPLE_BYTES)};
    if (options->trim == UNSTATED && best.spaced > best.unspaced) {
        dialect.trim = TRIM_LEADING;
        Trial trimmed = try_dialect(window, dialect);
        /* Before it is trimmed, a quoted field falls apart at any delimiter inside it. */
        if (is_spaced(&best) ||
            (trimmed.quoted > best.quoted && agreement(&trimmed) > agreement(&best))) {
            trimmed.spaced = best.spaced;
            trimmed.unspaced = best.unspaced;
            best = trimmed;
        }
    }
    for (int way = 1; way < 4; way++) {
        bool escapes = way & 1;
        bool quotes_singly = way & 2;
        if ((escapes &&
             (options->escape != UNSTATED || !memchr(sample.bytes, '\\', sample.length))) ||
            (quotes_singly &&
             (options->quote != UNSTATED || !memchr(sample.bytes, '\'', sample.length))))
            continue;
        Trial other =
            try_dialect(window, (Dialect){delimiter, quotes_singly ? '\'' : dialect.quote,
                                          escapes ? '\\' : dialect.escape, best.dialect.trim});
        bool is_no_worse = other.flaws <= best.flaws && agreement(&other) >= agreement(&best);
        bool is_better = other.flaws < best.flaws || agreement(&other) > agreement(&best);
        if (quotes_singly && best.dialect.quote != '\''
                ? is_no_worse && other.quoted > best.quoted && !other.flaws
                : is_no_worse && is_better)
            best = other;
    }
    return best;
}

/* A lone first line over rows with a delimiter is a title, or the header of the only column. */
static bool is_table(const Trial *trial)
{
    if (trial->width < 2)
        return trial->first_width > 1 && !trial->lone_above;
    if (!trial->lone_above)
        return true;
    if (trial->whole_values * 2 >= trial->agreeing)
        return false;
    if (trial->has_gap_above)
        return agreement(trial) > 0.5;
    return agreement(trial) >= 0.75 && trial->agreeing > MIN(trial->lone_above, 1) &&
           !(*trial->dialect.delimiter.bytes == ',' && trial->spaced > trial->unspaced &&
             trial->width == 2);
}

static double score(const Trial *trial)
{
    double clarity = 1 - (double)trial->muddled / MAX(trial->cells, 1) / 2;
    return (double)trial->agreeing / (trial->rows + trial->lone_above) * clarity *
           (trial->width > 1 ? 1 : 0.1) * (trial->flaws > trial->rows / 2 ? 0.5 : 1);
}

Dialect sniff_dialect(const Window *window, const ReadOptions *options)
{
    if (options->delimiter)
        return try_delimiter(window, text_of(options->delimiter), options).dialect;
    Trial best = {0};
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        if (!memchr(window->at, *delimiter, (gsize)(window->end - window->at)))
            continue;
        Trial trial = try_delimiter(window, (Text){delimiter, 1}, options);
        if (is_table(&trial) && (!best.rows || score(&trial) > score(&best)))
            best = trial;
    }
    return best.rows ? best.dialect : try_delimiter(window, text_of(""), options).dialect;
}
