/* Unpacks gzip with zlib. libarchive, which unpacks the other kinds, does not verify gzip's
 * checksum, and would pass a damaged file off as whole. */
#pragma once

#include <glib.h>

typedef struct Gzip Gzip;

/* Points to the next compressed bytes, and returns their count: 0 at the end, -1 on failure. */
typedef gssize (*GzipSupplier)(void *context, const void **bytes);

Gzip *gzip_new(GzipSupplier supply, void *context);
void gzip_free(Gzip *gzip);

/* Returns a count like the supplier's. */
gssize gzip_read(Gzip *gzip, char *buffer, gsize size);

/* What was wrong with the data; NULL if it only ended too soon. */
const char *gzip_error(const Gzip *gzip);
