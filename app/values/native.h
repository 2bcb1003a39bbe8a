/* Writes as text the values that a database delivers in binary form. */
#pragma once

#include "base/text.h"

Text native_format_integer(char buffer[G_ASCII_DTOSTR_BUF_SIZE], gint64 value);

/* Returns the shortest usual text that reads back as the same double. */
const char *native_format_real(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value);

/* Writes a double that stands for a decimal. Unlike a real, a small one gets no exponent. */
const char *native_format_decimal(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value);

/* Writes bytes as SQL Server's tools do: "0x", and two digits for each byte. */
void native_format_bytes(char *out, const guchar *bytes, gsize length);
