#include "base/sort_merge.h"

#include <glib.h>

#include "base/varint.h"

enum { HEAD_BYTES = 2 * XT_VARINT_BYTES };

void xt_run_begin(struct xt_run_writer *writer, struct xt_spill *spill)
{
	writer->spill = spill;
	writer->run.begin = xt_spill_size(spill);
	writer->previous_key = writer->buffered = 0;
}

static void flush(struct xt_run_writer *writer)
{
	xt_spill_write(writer->spill, writer->buffer, writer->buffered);
	writer->buffered = 0;
}

void xt_run_put(struct xt_run_writer *writer, const struct xt_record *record)
{
	if (writer->buffered + HEAD_BYTES + record->size > sizeof writer->buffer)
		flush(writer);
	uint8_t *at = writer->buffer + writer->buffered;
	at = xt_put_varint(at, (uint64_t)record->key - writer->previous_key);
	at = xt_put_varint(at, record->size);
	writer->previous_key = (uint64_t)record->key;
	writer->buffered = (size_t)(at - writer->buffer);
	if (writer->buffered + record->size > sizeof writer->buffer) {
		flush(writer);
		xt_spill_write(writer->spill, record->bytes, record->size);
	} else if (record->size) {
		memcpy(at, record->bytes, record->size);
		writer->buffered += record->size;
	}
}

struct xt_run xt_run_end(struct xt_run_writer *writer)
{
	flush(writer);
	writer->run.end = xt_spill_size(writer->spill);
	return writer->run;
}

struct cursor {
	struct xt_record record;
	struct xt_run unread;
	uint8_t *buffer;
	size_t capacity, at, filled;
};

/* The key is repeated here, so that a step down the heap needs no pointer followed. */
struct node {
	int64_t key;
	struct cursor *cursor;
};

struct xt_merge {
	struct xt_spill *spill;
	xt_tie_break *compare;
	void *context;
	struct cursor *cursors;
	struct node *heap;
	size_t count, live;
	int64_t runner_up; /* The first cursor stays first while its key is less. */
	bool started;
};

/* Buffers `want` bytes, or all that the run has left. False if the spill failed. */
static bool refill(struct xt_spill *spill, struct cursor *cursor, size_t want)
{
	size_t kept = cursor->filled - cursor->at;
	memmove(cursor->buffer, cursor->buffer + cursor->at, kept);
	if (want > cursor->capacity)
		cursor->buffer = g_realloc(cursor->buffer, cursor->capacity = want);
	size_t size = MIN(cursor->capacity - kept, cursor->unread.end - cursor->unread.begin);
	bool whole =
		xt_spill_read(spill, cursor->unread.begin, cursor->buffer + kept, size) == size;
	cursor->unread.begin += size;
	cursor->at = 0;
	cursor->filled = kept + size;
	return whole;
}

G_ALWAYS_INLINE static inline bool advance(struct xt_spill *spill, struct cursor *cursor)
{
	if (cursor->filled - cursor->at < HEAD_BYTES &&
	    (!refill(spill, cursor, HEAD_BYTES) || cursor->filled == 0))
		return false;
	uint64_t distance, size;
	const uint8_t *at = xt_get_varint(cursor->buffer + cursor->at, &distance);
	cursor->at = (size_t)(xt_get_varint(at, &size) - cursor->buffer);
	if (cursor->filled - cursor->at < size && !refill(spill, cursor, size))
		return false;
	cursor->record = (struct xt_record){(int64_t)((uint64_t)cursor->record.key + distance),
					    cursor->buffer + cursor->at, size};
	cursor->at += size;
	return true;
}

static bool wins_tie(const struct xt_merge *merge, const struct cursor *a, const struct cursor *b)
{
	int order = merge->compare ? merge->compare(&a->record, &b->record, merge->context) : 0;
	return order ? order < 0 : a < b; /* The earlier run first keeps the sort stable. */
}

static inline bool precedes(const struct xt_merge *merge, struct node a, struct node b)
{
	return G_UNLIKELY(a.key == b.key) ? wins_tie(merge, a.cursor, b.cursor) : a.key < b.key;
}

static void sift_down(struct xt_merge *merge, size_t at)
{
	struct node *heap = merge->heap, moving = heap[at];
	for (size_t child; (child = 2 * at + 1) < merge->live; at = child) {
		if (child + 1 < merge->live)
			child += precedes(merge, heap[child + 1], heap[child]);
		if (precedes(merge, moving, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static void note_runner_up(struct xt_merge *merge)
{
	merge->runner_up = INT64_MAX;
	for (size_t child = 1; child <= 2 && child < merge->live; child++)
		merge->runner_up = MIN(merge->runner_up, merge->heap[child].key);
}

struct xt_merge *xt_merge_open(struct xt_spill *spill, const struct xt_run *runs, size_t count,
			       size_t buffer_bytes, xt_tie_break *compare, void *context)
{
	struct xt_merge *merge = g_new(struct xt_merge, 1);
	*merge = (struct xt_merge){.spill = spill,
				   .compare = compare,
				   .context = context,
				   .count = count,
				   .cursors = g_new(struct cursor, count),
				   .heap = g_new(struct node, count)};
	for (size_t run = 0; run < count; run++) {
		struct cursor *cursor = &merge->cursors[run];
		*cursor = (struct cursor){.unread = runs[run],
					  .buffer = g_malloc(buffer_bytes),
					  .capacity = buffer_bytes};
		if (advance(spill, cursor))
			merge->heap[merge->live++] = (struct node){cursor->record.key, cursor};
	}
	for (size_t at = merge->live / 2; at-- > 0;)
		sift_down(merge, at);
	note_runner_up(merge);
	return merge;
}

const struct xt_record *xt_merge_next(struct xt_merge *merge)
{
	if (merge->started && merge->live) {
		struct cursor *first = merge->heap[0].cursor;
		bool goes_on = advance(merge->spill, first);
		/* The usual case, if the input was nearly in order. */
		if (goes_on && first->record.key < merge->runner_up)
			return &first->record;
		merge->heap[0] = goes_on ? (struct node){first->record.key, first}
					 : merge->heap[--merge->live];
		sift_down(merge, 0);
		note_runner_up(merge);
	}
	merge->started = true;
	return merge->live ? &merge->heap[0].cursor->record : NULL;
}

void xt_merge_close(struct xt_merge *merge)
{
	if (!merge)
		return;
	for (size_t run = 0; run < merge->count; run++)
		g_free(merge->cursors[run].buffer);
	g_free(merge->cursors);
	g_free(merge->heap);
	g_free(merge);
}
