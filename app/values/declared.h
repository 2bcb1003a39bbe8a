/* What SQL Server's types and collations mean for values. */
#pragma once

#include "type.h"

/* For a type like "decimal(9, 2)". Any that is unknown is a CLR type, and comes as bytes. */
ValueType declared_value_type(const char *type);

/* Every collation ignores trailing spaces. Accents, width and kana count here even where it ignores
 * them. */
Comparison declared_comparison(const char *collation);
