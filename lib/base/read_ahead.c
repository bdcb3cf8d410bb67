#include "base/read_ahead.h"

#include <glib.h>

enum { PIECES = 4, PIECE_BYTES = 256 << 10 };

struct piece {
	size_t size, taken; /* An empty one ends the input. */
	char bytes[PIECE_BYTES];
};

/* Pieces go round between the two queues. Only the thread uses `source` and `err`, until it has
 * sent the empty piece. */
struct ahead {
	struct xt_input *source;
	struct xt_error err;
	GThread *thread;
	GAsyncQueue *empty, *full;
	struct piece *current, pieces[PIECES];
};

static void *fetch(void *context)
{
	struct ahead *ahead = context;
	for (struct piece *piece; (piece = g_async_queue_pop(ahead->empty)) != (void *)ahead;) {
		size_t size = ahead->source->fill(ahead->source, piece->bytes, PIECE_BYTES);
		piece->size = size;
		piece->taken = 0;
		g_async_queue_push(ahead->full, piece);
		if (size == 0)
			break;
	}
	return NULL;
}

static size_t fill(struct xt_input *input, char *bytes, size_t room)
{
	struct ahead *ahead = input->decoder;
	if (!ahead->current)
		ahead->current = g_async_queue_pop(ahead->full);
	struct piece *piece = ahead->current;
	if (piece->size == 0) {
		input->damage = ahead->source->damage;
		if (xt_failed(&ahead->err))
			xt_fail(input->err, "%s", ahead->err.message);
		return 0;
	}
	size_t size = MIN(room, piece->size - piece->taken);
	memcpy(bytes, piece->bytes + piece->taken, size);
	piece->taken += size;
	if (piece->taken == piece->size)
		g_async_queue_push(ahead->empty, g_steal_pointer(&ahead->current));
	return size;
}

static void stop(struct xt_input *input)
{
	struct ahead *ahead = input->decoder;
	g_async_queue_push_front(ahead->empty, ahead); /* No piece, but the sign to stop. */
	g_clear_pointer(&ahead->thread, g_thread_join);
	g_async_queue_unref(ahead->empty);
	g_async_queue_unref(ahead->full);
	xt_input_close(ahead->source);
	g_free(ahead);
}

struct xt_input *xt_read_ahead(struct xt_input *source, struct xt_error **source_err)
{
	struct ahead *ahead = g_new0(struct ahead, 1);
	ahead->source = source;
	ahead->empty = g_async_queue_new();
	ahead->full = g_async_queue_new();
	for (size_t at = 0; at < PIECES; at++)
		g_async_queue_push(ahead->empty, &ahead->pieces[at]);
	struct xt_input *input = xt_input_from_fd(-1, source->name, source->err);
	input->status = source->status;
	input->decoder = ahead;
	input->fill = fill;
	input->close = stop;
	*source_err = &ahead->err;
	ahead->thread = g_thread_try_new("read ahead", fetch, ahead, NULL);
	if (ahead->thread)
		return input;
	*source_err = source->err; /* A job at its limit of threads can still read. */
	ahead->source = NULL;
	xt_input_close(input);
	return source;
}
