/* Begins and ends are sorted apart, since begins mostly arrive in order already. */
#include "analysis/map/concurrency.h"

#include <glib.h>

void xt_concurrency_init(struct xt_concurrency *concurrency, size_t budget, struct xt_error *err)
{
	*concurrency = (struct xt_concurrency){.budget = budget, .err = err};
}

void xt_concurrency_add(struct xt_concurrency *concurrency, const int64_t *begins,
			const int64_t *lengths, size_t count)
{
	if (!concurrency->begins) {
		concurrency->begins = xt_sorter_open(concurrency->budget / 2, concurrency->err);
		concurrency->ends = xt_sorter_open(concurrency->budget / 2, concurrency->err);
	}
	for (size_t at = 0; at < count; at++) {
		if (lengths[at] <= 0)
			continue;
		xt_sorter_add(concurrency->begins, begins[at], NULL, 0);
		xt_sorter_add(concurrency->ends, begins[at] + lengths[at], NULL, 0);
	}
}

static void sweep(struct xt_concurrency *concurrency, xt_wide origin)
{
	const struct xt_record *begin = xt_sorter_next(concurrency->begins),
			       *end = xt_sorter_next(concurrency->ends);
	for (int64_t open = 0; end;) {
		/* A span is over at its end, so at the same instant an end comes first. */
		if (begin && begin->key < end->key) {
			if (++open > concurrency->peak) {
				concurrency->peak = open;
				concurrency->first_reached_ns = begin->key - origin;
			}
			begin = xt_sorter_next(concurrency->begins);
		} else {
			if (open-- == concurrency->peak)
				concurrency->last_left_ns = end->key - origin;
			end = xt_sorter_next(concurrency->ends);
		}
	}
}

void xt_concurrency_end_profile(struct xt_concurrency *concurrency, int64_t begin, int64_t end)
{
	if (concurrency->begins)
		sweep(concurrency, begin - concurrency->elapsed_ns);
	concurrency->elapsed_ns += (xt_wide)end - begin;
	if (concurrency->peak == 0)
		concurrency->last_left_ns = concurrency->elapsed_ns;
	xt_concurrency_clear(concurrency);
}

void xt_concurrency_clear(struct xt_concurrency *concurrency)
{
	g_clear_pointer(&concurrency->begins, xt_sorter_close);
	g_clear_pointer(&concurrency->ends, xt_sorter_close);
}
