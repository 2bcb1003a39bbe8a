/* Arithmetic, casts and calls of functions: which need exact ones in their place, and what type
 * each gives. The operands must have been translated. */
#pragma once

#include "tree.h"

/* Of two operands. The symbol is one of + - * / %. */
void rewrite_arithmetic(SqlTree *tree, SqlNode *node, const GPtrArray *operands, char symbol);

void rewrite_sign(SqlTree *tree, SqlNode *sign);
void rewrite_cast(SqlTree *tree, SqlNode *cast);
void rewrite_call(SqlTree *tree, SqlNode *call);
