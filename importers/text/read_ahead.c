#include "read_ahead.h"

struct ReadAhead {
    Input *input;
    Decoder *decoder;
    GThread *thread; /* that is filling `coming` */
    TextBlock coming;
};

static void decode(const ReadAhead *ahead, TextBlock *block)
{
    block->error = NULL;
    decoder_read(ahead->decoder, block->text, TEXT_BLOCK_BYTES, &block->length, &block->error);
    block->is_last = decoder_is_done(ahead->decoder);
    block->fraction_read = input_fraction_read(ahead->input);
}

static void *decode_coming(void *data)
{
    ReadAhead *ahead = data;
    decode(ahead, &ahead->coming);
    return NULL;
}

ReadAhead *read_ahead_new(Input *input, Decoder *decoder)
{
    /* A thread that waits on a pipe could not be called back. */
    bool pays = input_file_size(input) && (input_compression(input) || decoder_converts(decoder));
    ReadAhead *ahead = g_new(ReadAhead, 1);
    *ahead = (ReadAhead){input, decoder, .coming.text = pays ? g_malloc(TEXT_BLOCK_BYTES) : NULL};
    return ahead;
}

void read_ahead_free(ReadAhead *ahead)
{
    if (ahead->thread)
        g_thread_join(ahead->thread);
    g_clear_error(&ahead->coming.error);
    g_free(ahead->coming.text);
    g_free(ahead);
}

void read_ahead_next(ReadAhead *ahead, TextBlock *block)
{
    if (ahead->thread) {
        g_thread_join(g_steal_pointer(&ahead->thread));
        char *text = memcpy(block->text, ahead->coming.text, ahead->coming.length);
        *block = ahead->coming;
        block->text = text;
        ahead->coming.error = NULL;
    } else {
        decode(ahead, block);
    }
    if (ahead->coming.text && !block->is_last && !block->error)
        ahead->thread = g_thread_new("read ahead", decode_coming, ahead);
}
