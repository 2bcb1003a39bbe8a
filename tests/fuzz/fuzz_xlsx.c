/* The input is a workbook's parts with the byte 0x01 between them. They are zipped here, so that
 * the fuzzer's changes reach the XML. */
#include "drain.h"

#include <archive.h>
#include <archive_entry.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const parts[] = {"xl/_rels/workbook.xml.rels", "xl/workbook.xml",
                                        "xl/styles.xml", "xl/strings.xml", "xl/sheet.xml"};
    gsize capacity = size + 4096;
    g_autofree char *zipped = g_malloc(capacity);
    gsize used = 0;
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_open_memory(zip, zipped, capacity, &used);
    Text rest = {(const char *)data, size};
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        Text part = take_part(&rest, 1);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, parts[i]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)part.length);
        archive_write_header(zip, entry);
        archive_write_data(zip, part.bytes, part.length);
        archive_entry_free(entry);
    }
    archive_write_free(zip);
    drain(memory_file(0, (Text){zipped, used}), &(ReadOptions)READ_OPTIONS_INIT);
    return 0;
}
