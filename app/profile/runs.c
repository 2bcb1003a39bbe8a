#include "runs.h"

#include "base/error.h"

/* A run is this header, the entries, the codes and the arena. Each is padded to whole words. */
typedef struct {
    gsize size;
    gsize arena_used;
    gsize is_unordered;
    Codes codes; /* without their bytes */
} Header;

static gsize padded(gsize size)
{
    return (size + 7) / 8 * 8;
}

bool runs_add(Runs *runs, const Dictionary *dictionary, const Codes *codes)
{
    Header header = {dictionary->size, dictionary->arena_used, dictionary->is_unordered, *codes};
    TempFile *temp_file = &runs->temp_file;
    if (!temp_file_append(temp_file, &header, sizeof header) ||
        !temp_file_append(temp_file, dictionary->entries.data,
                          sizeof(DictionaryEntry) * dictionary->size) ||
        !temp_file_append(temp_file, codes->bytes.data, padded(codes_size(codes))) ||
        !temp_file_append(temp_file, dictionary->arena.data, padded(dictionary->arena_used)))
        return false;
    runs->entry_count += dictionary->size - 1;
    runs->text_size += dictionary->arena_used;
    runs->end = temp_file->size;
    return true;
}

bool runs_step(const Runs *runs, const Buffer *file, Run *run)
{
    if (run->next == runs->end || cancel_is_requested(file->budget->cancel))
        return false;
    char *start = file->data;
    const Header *header = (const Header *)(start + run->next);
    char *entries = start + run->next + sizeof *header;
    char *codes = entries + sizeof(DictionaryEntry) * header->size;
    char *arena = codes + padded(codes_size(&header->codes));
    run->base += MAX(run->dictionary.size, 1) - 1;
    run->next = (gsize)(arena - start) + padded(header->arena_used);
    run->dictionary = (Dictionary){.size = header->size,
                                   .entries.data = entries,
                                   .arena.data = arena,
                                   .is_unordered = header->is_unordered};
    run->codes = header->codes;
    run->codes.bytes = (Buffer){.data = codes};
    return true;
}
