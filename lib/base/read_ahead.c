#include "base/read_ahead.h"

#include <glib.h>

enum { PIECES = 4, PIECE_BYTES = 256 << 10, CARRIED_BYTES = 16 << 10 };
enum { WORTH_A_THREAD_BYTES = 1 << 20 };

struct piece {
	size_t size, taken; /* An empty one ends the input. */
	char room[CARRIED_BYTES + PIECE_BYTES + XT_INPUT_PADDING];
};

/* Pieces go round between the two queues. Only the thread uses `source` and `err`, until it has
 * sent the empty piece. */
struct ahead {
	struct xt_input *source;
	struct xt_error err;
	GThread *thread;
	GAsyncQueue *empty, *full;
	struct piece *current, *lent, pieces[PIECES];
};

/* Before them is room for what was left of the window. */
static char *bytes_of(struct piece *piece)
{
	return piece->room + CARRIED_BYTES;
}

static void *fetch(void *context)
{
	struct ahead *ahead = context;
	for (struct piece *piece; (piece = g_async_queue_pop(ahead->empty)) != (void *)ahead;) {
		size_t size = ahead->source->fill(ahead->source, bytes_of(piece), PIECE_BYTES);
		ahead->source->offset += size;
		piece->size = size;
		piece->taken = 0;
		g_async_queue_push(ahead->full, piece);
		if (size == 0)
			break;
	}
	return NULL;
}

static struct piece *current_piece(struct ahead *ahead)
{
	if (!ahead->current)
		ahead->current = g_async_queue_pop(ahead->full);
	return ahead->current;
}

static void take_back(struct ahead *ahead)
{
	if (ahead->lent)
		g_async_queue_push(ahead->empty, g_steal_pointer(&ahead->lent));
}

static size_t lend(struct xt_input *input)
{
	struct ahead *ahead = input->decoder;
	struct piece *piece = current_piece(ahead);
	if (piece->size == 0 || piece->taken || input->size > CARRIED_BYTES)
		return 0;
	input->data = memcpy(bytes_of(piece) - input->size, input->data, input->size);
	take_back(ahead);
	ahead->lent = g_steal_pointer(&ahead->current);
	return piece->size;
}

static size_t fill(struct xt_input *input, char *bytes, size_t room)
{
	struct ahead *ahead = input->decoder;
	struct piece *piece = current_piece(ahead);
	take_back(ahead);
	if (piece->size == 0) {
		input->damage = ahead->source->damage;
		if (xt_failed(&ahead->err))
			xt_fail(input->err, "%s", ahead->err.message);
		return 0;
	}
	size_t size = MIN(room, piece->size - piece->taken);
	memcpy(bytes, bytes_of(piece) + piece->taken, size);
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

struct xt_input *xt_read_ahead(struct xt_input *source, struct xt_input *file)
{
	if (!file->path || file->status.st_size < WORTH_A_THREAD_BYTES || source->ended)
		return source;
	struct ahead *ahead = g_new0(struct ahead, 1);
	ahead->source = source;
	ahead->empty = g_async_queue_new();
	ahead->full = g_async_queue_new();
	for (size_t at = 0; at < PIECES; at++)
		g_async_queue_push(ahead->empty, &ahead->pieces[at]);
	struct xt_input *input = xt_input_from_fd(-1, source->name, source->err);
	input->data = source->data; /* The thread leaves the source's window alone. */
	input->size = source->size;
	input->offset = source->offset;
	input->path = source->path;
	input->status = source->status;
	input->decoder = ahead;
	input->fill = fill;
	input->lend = lend;
	input->close = stop;
	file->err = &ahead->err;
	ahead->thread = g_thread_try_new("read ahead", fetch, ahead, NULL);
	if (ahead->thread)
		return input;
	file->err = input->err; /* A job at its limit of threads can still read. */
	ahead->source = NULL;
	xt_input_close(input);
	return source;
}
