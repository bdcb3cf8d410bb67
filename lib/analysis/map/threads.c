/* Every task is looked up here, so the hash table is open and flat, with no calls through
 * pointers. It is kept sparse, since a collision costs a mispredicted branch. */
#include "analysis/map/threads.h"

#include <stdlib.h>

#include "base/units.h"

enum { SLOTS_A_THREAD = 4 };

static inline bool is_same_place(const struct xt_place *a, const struct xt_place *b)
{
	return ((a->at[0] ^ b->at[0]) | (a->at[1] ^ b->at[1]) | (a->at[2] ^ b->at[2]) |
		(a->at[3] ^ b->at[3]) | (a->at[4] ^ b->at[4])) == 0;
}

static inline uint32_t *slot_of(const struct xt_threads *threads, const struct xt_place *place)
{
	uint64_t hash = 0;
#pragma GCC unroll 5
	for (size_t level = 0; level < XT_LEVELS; level++)
		hash = (hash + (uint64_t)place->at[level]) * UINT64_C(0x9e3779b97f4a7c15);
	/* Scaled, not masked: the top bits of a product are the well-mixed ones. */
	for (size_t at = (hash >> 32) * threads->slot_count >> 32;; at++) {
		uint32_t *slot = &threads->slots[at & (threads->slot_count - 1)];
		if (!*slot || is_same_place(&threads->list[*slot - 1].place, place))
			return slot;
	}
}

static void grow(struct xt_threads *threads)
{
	threads->slot_count = MAX(2 * threads->slot_count, 64);
	threads->list =
		g_renew(struct xt_thread_load, threads->list, threads->slot_count / SLOTS_A_THREAD);
	g_free(threads->slots);
	threads->slots = g_new0(uint32_t, threads->slot_count);
	for (uint32_t at = 0; at < threads->count; at++)
		*slot_of(threads, &threads->list[at].place) = at + 1;
}

static bool add_thread(struct xt_threads *threads, struct xt_place place, struct xt_error *err)
{
	if (threads->count == XT_MOST_THREADS)
		return xt_fail(
			err, "a profile has more than %s device threads; choose some with --filter",
			xt_show_count(XT_MOST_THREADS).text);
	if (threads->count == threads->slot_count / SLOTS_A_THREAD)
		grow(threads);
	threads->list[threads->count] =
		(struct xt_thread_load){place, .first_launch = INT64_MAX, .busy = {XT_NULL, 0}};
	*slot_of(threads, &place) = (uint32_t)++threads->count;
	return true;
}

/* A loop of its own lets the processor wait for several rows' cache misses at once. */
bool xt_threads_find(struct xt_threads *threads, const struct xt_batch *tasks,
		     const int64_t *lengths, uint32_t *indexes, struct xt_error *err)
{
	if (!threads->slots)
		grow(threads);
	for (size_t row = 0; row < tasks->rows; row++) {
		if (!xt_known(lengths[row]))
			continue;
		struct xt_place place = {
			{xt_int(tasks, XT_TASK_DEVICE, row), xt_int(tasks, XT_TASK_SUB, row),
			 xt_int(tasks, XT_TASK_CLUSTER, row), xt_int(tasks, XT_TASK_MU, row),
			 xt_int(tasks, XT_TASK_THREAD, row)}};
		uint32_t slot = *slot_of(threads, &place);
		if (!slot && !add_thread(threads, place, err))
			return false;
		indexes[row] = (slot ? slot : (uint32_t)threads->count) - 1;
	}
	return true;
}

size_t xt_levels_shared(const struct xt_place *a, const struct xt_place *b)
{
	size_t level = 0;
	while (level < XT_LEVELS && a->at[level] == b->at[level])
		level++;
	return level;
}

static int compare_places(const void *first, const void *second)
{
	const struct xt_place *a = first, *b = second;
	size_t level = xt_levels_shared(a, b);
	return level == XT_LEVELS ? 0 : a->at[level] < b->at[level] ? -1 : 1;
}

void xt_threads_sort(struct xt_threads *threads)
{
	if (threads->count)
		qsort(threads->list, threads->count, sizeof *threads->list, compare_places);
}

void xt_threads_clear(struct xt_threads *threads)
{
	g_free(threads->list);
	g_free(threads->slots);
	*threads = (struct xt_threads){0};
}

void xt_set_place(struct xt_builder *row, size_t device_column, const struct xt_place *place)
{
	for (size_t level = 0; level < XT_LEVELS; level++)
		xt_set_int(row, device_column + level, place->at[level]);
}
