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

/* This is a binary search over bytes. It compares the word in which the middle byte lies. */
bool word_list_has_sorted(Text list, const char *word)
{
    const char *low = list.bytes;
    const char *high = text_end(list);
    while (low < high) {
        const char *start = low + (high - low) / 2;
        while (start > low && start[-1] != ' ')
            start--;
        gsize same = 0;
        while (start[same] > ' ' && start[same] == word[same])
            same++;
        guchar listed = start[same] == ' ' ? 0 : (guchar)start[same];
        if (listed == (guchar)word[same])
            return true;
        if (listed > (guchar)word[same])
            high = start;
        else
            for (low = start + same; low < high && *low++ != ' ';)
                ;
    }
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
