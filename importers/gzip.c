#include "gzip.h"

#include <stdbool.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    WITH_GZIP_WRAPPER = 16
};

struct Gzip {
    z_stream stream;
    GzipSupplier supply;
    void *context;
    bool is_between_members;
};

Gzip *gzip_new(GzipSupplier supply, void *context)
{
    Gzip *gzip = g_new(Gzip, 1);
    *gzip = (Gzip){.supply = supply, .context = context};
    inflateInit2(&gzip->stream, MAX_WBITS + WITH_GZIP_WRAPPER);
    return gzip;
}

void gzip_free(Gzip *gzip)
{
    inflateEnd(&gzip->stream);
    g_free(gzip);
}

gssize gzip_read(Gzip *gzip, char *buffer, gsize size)
{
    z_stream *stream = &gzip->stream;
    stream->next_out = (Bytef *)buffer;
    stream->avail_out = (uInt)size;
    while (stream->avail_out) {
        if (!stream->avail_in) {
            const void *bytes = NULL;
            gssize count = gzip->supply(gzip->context, &bytes);
            if (count == 0 && gzip->is_between_members)
                break;
            if (count <= 0)
                return -1;
            stream->next_in = bytes;
            stream->avail_in = (uInt)count;
        }
        int status = inflate(stream, Z_NO_FLUSH);
        gzip->is_between_members = status == Z_STREAM_END;
        if (gzip->is_between_members ? inflateReset(stream) != Z_OK : status != Z_OK)
            return -1;
    }
    return (gssize)(size - stream->avail_out);
}

const char *gzip_error(const Gzip *gzip)
{
    return gzip->stream.msg;
}
