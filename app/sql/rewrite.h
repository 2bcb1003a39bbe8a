/* Gives arithmetic, casts and function calls their types, and replaces those that SQLite would not
 * compute exactly. Their operands must have been translated. */
#pragma once

#include "tree.h"

/* Takes two operands. The symbol is one of + - * / %. */
void rewrite_arithmetic(SqlTree *tree, SqlNode *node, const GPtrArray *operands, char symbol);

void rewrite_sign(SqlTree *tree, SqlNode *sign);
void rewrite_cast(SqlTree *tree, SqlNode *cast);
void rewrite_call(SqlTree *tree, SqlNode *call);
