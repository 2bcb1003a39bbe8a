/* The input is a format file, then the byte 0x01, then the data that the file describes. */
#include "drain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text rest = {(const char *)data, size};
    ReadOptions options = READ_OPTIONS_INIT;
    options.format_file = (char *)memory_file(1, take_part(&rest, 1));
    drain(memory_file(0, rest), &options);
    return 0;
}
