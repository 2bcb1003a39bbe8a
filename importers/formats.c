#include "formats.h"

/* Each of these is defined by its reader. */
extern const InputFormat INPUT_FORMAT_XLSX, INPUT_FORMAT_SQLITE, INPUT_FORMAT_TEXT;

bool format_is_zip(Text head)
{
    return text_starts_with(head, "PK\3\4") || text_starts_with(head, "PK\5\6");
}

static bool is_zip(FileStart start)
{
    return format_is_zip(start.head);
}

static bool is_office_document(FileStart start)
{
    return start.members && (g_strv_contains(start.members, "[Content_Types].xml") ||
                             g_strv_contains(start.members, "META-INF/manifest.xml"));
}

static bool is_xls(FileStart start)
{
    return text_starts_with(start.head, "\xD0\xCF\x11\xE0");
}

static bool is_gzip(FileStart start)
{
    return text_starts_with(start.head, "\x1F\x8B");
}

static bool is_document(FileStart start)
{
    static const char *const starts[] = {"%PDF-",     "<?xml",     "<html",
                                         "<!DOCTYPE", "<!doctype", "<table"};
    text_take(&start.head, "\uFEFF");
    for (gsize i = 0; i < G_N_ELEMENTS(starts); i++)
        if (text_starts_with(start.head, starts[i]))
            return true;
    return false;
}

static bool is_event_log(FileStart start)
{
    Text head = start.head;
    return head.length >= 8 &&
           (memcmp(head.bytes, "ElfFile", 8) == 0 || memcmp(head.bytes + 3, "\0LfLe", 5) == 0);
}

static bool is_tar(FileStart start)
{
    Text head = start.head;
    return head.length > 262 && memcmp(head.bytes + 257, "ustar", 5) == 0 && !head.bytes[99];
}

/* The first format that recognises a file is the one that is used. */
static const InputFormat *const FORMATS[] = {
    &INPUT_FORMAT_XLSX,
    &INPUT_FORMAT_SQLITE,
    &(const InputFormat){"an office", is_office_document,
                         .refusal = "is an office document, but not an .xlsx workbook.\n"
                                    "  If it is a spreadsheet, save it as .xlsx."},
    &(const InputFormat){"a zip", is_zip, .is_archive = true},
    &(const InputFormat){"an .xls", is_xls,
                         .refusal = "is an old .xls workbook, or one with a password.\n"
                                    "  Open it in Excel and save it as .xlsx, without a password."},
    &(const InputFormat){"a gzip", is_gzip,
                         .refusal = "is a gzip file inside another compressed file.\n"
                                    "  Unpack the outer one first."},
    &(const InputFormat){"a PDF, XML or HTML", is_document,
                         .refusal =
                             "is a PDF, XML or HTML document, not a table that assay reads.\n"
                             "  If Excel opens it, save it from there as .xlsx or CSV."},
    &(const InputFormat){"a tar", is_tar,
                         .refusal = "is a tar archive.\n"
                                    "  Unpack it, and name the folder instead."},
    &(const InputFormat){"an .evtx", is_event_log,
                         .refusal = "is a binary event log (.evtx or .evt).\n"
                                    "  Open it in Event Viewer, and save all events as CSV."},
    &INPUT_FORMAT_TEXT, /* recognises everything, so it comes last */
};

const InputFormat *format_recognize(FileStart start)
{
    const InputFormat *const *format = FORMATS;
    while (!(*format)->recognize(start))
        format++;
    return *format;
}

const InputFormat *format_of_stream(Text head, GError **error)
{
    const InputFormat *format = format_recognize((FileStart){head, NULL});
    if (format->open_stream)
        return format;
    error_set(error, "%s",
              format->refusal
                  ? format->refusal
                  : "is a zip, a workbook or a database, which cannot be read as a stream.\n"
                    "  Save or unpack it as a file of its own first.");
    return NULL;
}

const char *format_name_for_option(bool is_sheet)
{
    const InputFormat *const *format = FORMATS;
    while (!(*format)->list_tables || (*format)->has_sheets != is_sheet)
        format++;
    return (*format)->name;
}
