/* Spells the values that a database hands over in a binary form. */
#pragma once

#include "base/text.h"

Text native_spell_integer(char buffer[G_ASCII_DTOSTR_BUF_SIZE], gint64 value);

/* The shortest usual spelling that reads back as the same double. */
const char *native_spell_real(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value);

/* For a double that stands for a decimal: that, without an exponent if it is small. */
const char *native_spell_decimal(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value);

/* As SQL Server's tools do: "0x", and two digits for each byte. */
void native_spell_bytes(char *out, const guchar *bytes, gsize length);
