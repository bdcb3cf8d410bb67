/* The bytes of a trace on their way to its file. A writer asks for room, fills some of it, and
 * moves `at` past what it wrote. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct xt_trace_buffer {
	uint8_t *at, *limit;
	struct xt_trace_chunk *chunk; /* being filled */
	GAsyncQueue *empty, *full;
	GThread *writer; /* Only it uses the rest. */
	int fd;
	size_t cached_bytes; /* written since the page cache was last relieved */
	int error;
};

/* Nothing may have been written to the file yet. */
void xt_trace_buffer_init(struct xt_trace_buffer *buffer, FILE *file);
/* Writes what is left only if the trace is whole. Returns 0, or the errno of a failed write. */
int xt_trace_buffer_close(struct xt_trace_buffer *buffer, bool whole);

void xt_trace_buffer_make_room(struct xt_trace_buffer *buffer, size_t bytes);

static inline uint8_t *xt_trace_buffer_room(struct xt_trace_buffer *buffer, size_t bytes)
{
	if (G_UNLIKELY(bytes > (size_t)(buffer->limit - buffer->at)))
		xt_trace_buffer_make_room(buffer, bytes);
	return buffer->at;
}
