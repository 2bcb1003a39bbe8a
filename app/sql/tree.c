#include "tree.h"

#include <sqlite3.h>

/* Some rewriting repeats an operand, so without a limit deep nesting could take all memory. */
enum {
    MAX_TEXT_SIZE = 256 << 20
};

SqlTree *sql_tree_new(void)
{
    SqlTree *tree = g_new0(SqlTree, 1);
    tree->blocks = g_ptr_array_new_with_free_func(g_free);
    tree->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    return tree;
}

void sql_tree_free(SqlTree *tree)
{
    g_ptr_array_unref(tree->blocks);
    g_ptr_array_unref(tree->arrays);
    g_clear_error(&tree->error);
    g_free(tree);
}

void *sql_tree_keep(SqlTree *tree, void *block)
{
    g_ptr_array_add(tree->blocks, block);
    return block;
}

GPtrArray *sql_tree_new_array(SqlTree *tree)
{
    GPtrArray *array = g_ptr_array_new();
    g_ptr_array_add(tree->arrays, array);
    return array;
}

void sql_tree_fail(SqlTree *tree, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!tree->error)
        tree->error = g_error_new_valist(ASSAY_ERROR, ASSAY_ERROR_FAILED, format, arguments);
    va_end(arguments);
}

static const char *keep_text(SqlTree *tree, Text text)
{
    tree->text_size += text.length;
    if (tree->text_size <= MAX_TEXT_SIZE)
        return sql_tree_keep(tree, g_strndup(text.bytes, text.length));
    sql_tree_fail(tree, "the SQL is too long, or nested too deeply.");
    return "";
}

const char *sql_tree_format(SqlTree *tree, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    const char *kept = keep_text(tree, text ? text_of(text) : (Text){"", MAX_TEXT_SIZE + 1});
    sqlite3_free(text);
    return kept;
}

const char *sql_tree_join(SqlTree *tree, const GPtrArray *texts, const char *separator)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++)
        g_string_append(g_string_append(joined, i ? separator : ""), texts->pdata[i]);
    return keep_text(tree, text_of_string(joined));
}

SqlNode *sql_node_new(SqlTree *tree, SqlNodeKind kind, Text source)
{
    SqlNode *node = SQL_TREE_NEW(tree, SqlNode);
    node->kind = kind;
    node->source = source;
    return node;
}

SqlNode *sql_node_of_text(SqlTree *tree, const char *sql, SqlType type)
{
    SqlNode *node = sql_node_new(tree, NODE_COLUMN, text_of(sql));
    node->type = type;
    return node;
}

SqlNode *sql_node_find(const SqlNode *node, SqlNodeKind kind)
{
    FOR_EACH_CHILD (child, node)
        if (child->kind == kind)
            return child;
    return NULL;
}

SqlNode *sql_node_unwrap(SqlNode *node)
{
    while (node->kind == NODE_PARENTHESES && node->child_count == 1)
        node = node->first;
    return node;
}

GPtrArray *sql_node_operands(SqlTree *tree, SqlNode *first)
{
    GPtrArray *operands = sql_tree_new_array(tree);
    for (SqlNode *node = first; node && node->kind < NODE_WHEN; node = node->next)
        g_ptr_array_add(operands, sql_node_unwrap(node));
    return operands;
}

static void append_node(GString *sql, const SqlNode *node)
{
    if (node->rewritten) {
        /* The spaces keep it from running into a keyword, as in SELECT-1. */
        g_string_append(g_string_append(g_string_append_c(sql, ' '), node->rewritten), " ");
        return;
    }
    const char *copied = node->source.bytes;
    FOR_EACH_CHILD (child, node) {
        text_append(sql, text_between(copied, child->source.bytes));
        append_node(sql, child);
        g_string_append(sql, child->suffix ? child->suffix : "");
        copied = text_end(child->source);
    }
    text_append(sql, text_between(copied, text_end(node->source)));
}

const char *sql_node_text(SqlTree *tree, const SqlNode *node)
{
    if (node->rewritten || tree->error)
        return tree->error ? "" : node->rewritten;
    g_autoptr(GString) sql = g_string_new(NULL);
    append_node(sql, node);
    return keep_text(tree, text_of_string(sql));
}

void sql_node_wrap(SqlTree *tree, SqlNode *node, const char *function, const char *more)
{
    node->rewritten = sql_tree_format(tree, "%s(%s%s%s)", function, sql_node_text(tree, node),
                                      more ? ", " : "", more ? more : "");
    node->field = NULL;
    node->type.has_affinity = false;
}
