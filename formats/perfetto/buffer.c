#include "perfetto/buffer.h"

#include <fcntl.h>

/* Linux keeps a write of a whole, aligned chunk in one piece, and handles that as one page. */
enum { CHUNK_BYTES = 128 << 10, MOST_CACHED_BYTES = 8 << 20 };

void xt_trace_buffer_init(struct xt_trace_buffer *buffer, FILE *file)
{
	*buffer = (struct xt_trace_buffer){.file = file};
	buffer->start = buffer->at = g_malloc(CHUNK_BYTES);
	buffer->limit = buffer->start + CHUNK_BYTES;
	setvbuf(file, NULL, _IONBF, 0); /* or stdio would cut the chunks up */
}

/* Sends what is new to the disk, and frees the pages of what has arrived. A trace of gigabytes
 * then keeps reusing a few pages, which costs the kernel far less than finding fresh ones. */
static void relieve_page_cache(struct xt_trace_buffer *buffer)
{
	posix_fadvise(fileno(buffer->file), 0, 0, POSIX_FADV_DONTNEED);
	buffer->cached_bytes = 0;
}

void xt_trace_buffer_make_room(struct xt_trace_buffer *buffer, size_t bytes)
{
	size_t held = (size_t)(buffer->at - buffer->start), kept = held % CHUNK_BYTES;
	buffer->cached_bytes += fwrite(buffer->start, 1, held - kept, buffer->file);
	if (buffer->cached_bytes >= MOST_CACHED_BYTES)
		relieve_page_cache(buffer);
	memmove(buffer->start, buffer->at - kept, kept);
	if (kept + bytes > (size_t)(buffer->limit - buffer->start)) {
		buffer->start = g_realloc(buffer->start, CHUNK_BYTES + bytes);
		buffer->limit = buffer->start + CHUNK_BYTES + bytes;
	}
	buffer->at = buffer->start + kept;
}

void xt_trace_buffer_close(struct xt_trace_buffer *buffer, bool whole)
{
	if (whole)
		fwrite(buffer->start, 1, (size_t)(buffer->at - buffer->start), buffer->file);
	g_free(buffer->start);
}
