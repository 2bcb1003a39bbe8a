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

bool runs_add(Runs *runs, const Tally *tally, const Codes *codes)
{
    Header header = {tally->size, tally->arena_used, tally->is_unordered, *codes};
    Spool *spool = &runs->spool;
    if (!spool_append(spool, &header, sizeof header) ||
        !spool_append(spool, tally->entries.data, sizeof(TallyEntry) * tally->size) ||
        !spool_append(spool, codes->bytes.data, padded(codes_size(codes))) ||
        !spool_append(spool, tally->arena.data, padded(tally->arena_used)))
        return false;
    runs->entry_count += tally->size - 1;
    runs->text_size += tally->arena_used;
    runs->end = spool->size;
    return true;
}

bool runs_step(const Runs *runs, const Region *file, Run *run)
{
    if (run->next == runs->end || interrupt_is_requested())
        return false;
    char *start = file->data;
    const Header *header = (const Header *)(start + run->next);
    char *entries = start + run->next + sizeof *header;
    char *codes = entries + sizeof(TallyEntry) * header->size;
    char *arena = codes + padded(codes_size(&header->codes));
    run->base += MAX(run->tally.size, 1) - 1;
    run->next = (gsize)(arena - start) + padded(header->arena_used);
    run->tally = (Tally){.size = header->size,
                         .entries.data = entries,
                         .arena.data = arena,
                         .is_unordered = header->is_unordered};
    run->codes = header->codes;
    run->codes.bytes = (Region){.data = codes};
    return true;
}
