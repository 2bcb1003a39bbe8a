#include "word_list.h"

#include "base/name.h"

bool word_list_has(WordList *list, const char *word)
{
    if (g_once_init_enter(&list->index)) {
        GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autofree char **words = g_strsplit(list->words, " ", 0);
        for (int i = 0; words[i]; i++)
            g_hash_table_add(index, words[i]);
        g_once_init_leave(&list->index, index);
    }
    return g_hash_table_contains(list->index, word);
}

GStrv plain_words(const char *name)
{
    if (g_str_is_ascii(name))
        return name_words(name);
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    GStrv words = name_words(composed ? composed : "");
    for (int i = 0; words[i]; i++) {
        g_autofree char *word = words[i];
        words[i] = g_str_to_ascii(word, "C");
    }
    return words;
}
