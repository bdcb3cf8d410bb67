#include "perfetto/buffer.h"

#include <fcntl.h>

enum { BUFFER_BYTES = 64 << 10, MOST_CACHED_BYTES = 8 << 20 };

void xt_trace_buffer_init(struct xt_trace_buffer *buffer, FILE *file)
{
	uint8_t *start = g_malloc(BUFFER_BYTES);
	*buffer = (struct xt_trace_buffer){start, start, start + BUFFER_BYTES, file};
}

/* Sends what is new to the disk, and frees the pages of what has arrived. A trace of gigabytes
 * then keeps reusing a few pages, which costs the kernel far less than finding fresh ones. */
static void relieve_page_cache(struct xt_trace_buffer *buffer)
{
	posix_fadvise(fileno(buffer->file), 0, 0, POSIX_FADV_DONTNEED);
	buffer->cached_bytes = 0;
}

void xt_trace_buffer_flush(struct xt_trace_buffer *buffer, size_t least_room)
{
	buffer->cached_bytes +=
		fwrite(buffer->start, 1, (size_t)(buffer->at - buffer->start), buffer->file);
	if (buffer->cached_bytes >= MOST_CACHED_BYTES)
		relieve_page_cache(buffer);
	if (least_room > (size_t)(buffer->limit - buffer->start)) {
		buffer->start = g_realloc(buffer->start, least_room);
		buffer->limit = buffer->start + least_room;
	}
	buffer->at = buffer->start;
}

void xt_trace_buffer_clear(struct xt_trace_buffer *buffer)
{
	g_free(buffer->start);
}
