/* Every task is looked up here, so the hash table is open and flat, with no calls through
 * pointers. It is never more than half full. */
#include "analysis/threads.h"

#include <stdlib.h>

#include "base/units.h"

static inline uint32_t *slot_of(const struct xt_threads *threads, const struct xt_place *place)
{
	uint64_t hash = 0;
	for (size_t level = 0; level < XT_LEVELS; level++)
		hash = (hash + (uint64_t)place->at[level]) * UINT64_C(0x9e3779b97f4a7c15);
	for (size_t at = hash >> 40;; at++) {
		uint32_t *slot = &threads->slots[at & (threads->slot_count - 1)];
		if (!*slot || memcmp(&threads->list[*slot - 1].place, place, sizeof *place) == 0)
			return slot;
	}
}

static void grow(struct xt_threads *threads)
{
	threads->slot_count = MAX(2 * threads->slot_count, 64);
	threads->list = g_renew(struct xt_thread_load, threads->list, threads->slot_count / 2);
	g_free(threads->slots);
	threads->slots = g_new0(uint32_t, threads->slot_count);
	for (uint32_t at = 0; at < threads->count; at++)
		*slot_of(threads, &threads->list[at].place) = at + 1;
}

struct xt_thread_load *xt_thread_of(struct xt_threads *threads, const struct xt_batch *tasks,
				    size_t row, struct xt_error *err)
{
	struct xt_place place;
	for (size_t level = 0; level < XT_LEVELS; level++)
		place.at[level] = xt_int(tasks, XT_TASK_DEVICE + level, row);
	if (threads->count == threads->slot_count / 2)
		grow(threads);
	uint32_t *slot = slot_of(threads, &place);
	if (*slot)
		return &threads->list[*slot - 1];
	if (threads->count == XT_MOST_THREADS) {
		xt_fail(err, "a profile has more than %s device threads; choose some with --filter",
			xt_show_count(XT_MOST_THREADS).text);
		return NULL;
	}
	threads->list[threads->count] =
		(struct xt_thread_load){place, .first_launch = INT64_MAX, .busy = {XT_NULL, 0}};
	*slot = (uint32_t)++threads->count;
	return &threads->list[*slot - 1];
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
