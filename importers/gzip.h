/* Unpacks gzip with zlib. libarchive, which unpacks the other kinds, does not verify gzip's
 * checksum, and would pass a damaged file off as whole. */
#pragma once

#include <glib.h>

typedef struct Gzip Gzip;

/* Points `bytes` at the next compressed bytes. Returns their count: 0 at the end, and -1 on
 * failure. */
typedef gssize (*GzipSupplier)(void *context, const void **bytes);

Gzip *gzip_new(GzipSupplier supply, void *context);
void gzip_free(Gzip *gzip);

/* Returns the count of bytes unpacked: 0 at the end, and -1 on failure. */
gssize gzip_read(Gzip *gzip, char *buffer, gsize size);

/* What was wrong with the data; NULL if it only ended too soon. */
const char *gzip_error(const Gzip *gzip);
