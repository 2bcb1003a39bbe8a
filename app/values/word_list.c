#include "word_list.h"

#include "base/name.h"

bool word_list_has(const char *list, const char *word)
{
    gsize length = strlen(word);
    if (!length || memchr(word, ' ', length))
        return false;
    for (const char *at = list; (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* Returns a word's first eight bytes as a number that sorts as they do. */
static inline guint64 sort_key(const ShortWord word)
{
    guint64 key = 0;
    memcpy(&key, word, sizeof key);
    return GUINT64_FROM_BE(key);
}

bool word_list_has_sorted(SortedWords list, const char *word)
{
    ShortWord wanted = {0};
    gsize length = strlen(word);
    if (length >= sizeof wanted)
        return false;
    guint64 key = sort_key(memcpy(wanted, word, length));
    gsize low = 0;
    for (gsize high = list.count; low < high;) {
        gsize middle = (low + high) / 2;
        if (sort_key(list.words[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < list.count && sort_key(list.words[low]) == key; low++)
        if (memcmp(list.words[low], wanted, sizeof wanted) == 0)
            return true;
    return false;
}

GStrv word_list_split_name(const char *name)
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
