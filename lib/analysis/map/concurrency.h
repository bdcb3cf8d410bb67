/* How many spans are open at once, whatever their order and however many that is. */
#pragma once
#include "analysis/totals/wide.h"
#include "base/sort.h"

/* Profiles share no clock, so they are laid end to end: these times count from the first one's
 * start. With nothing open, the peak of 0 lasts throughout. */
struct xt_concurrency {
	int64_t peak;
	xt_wide first_reached_ns, last_left_ns, elapsed_ns;

	/* The rest is private. */
	struct xt_sorter *begins, *ends;
	size_t budget;
	struct xt_error *err;
};

void xt_concurrency_init(struct xt_concurrency *concurrency, size_t budget, struct xt_error *err);
/* Spans [begins[i], begins[i] + lengths[i]). Skips those whose length is 0 or null. */
void xt_concurrency_add(struct xt_concurrency *concurrency, const int64_t *begins,
			const int64_t *lengths, size_t count);
/* All that was added since the last call lies within the profile's wall, [begin, end). */
void xt_concurrency_end_profile(struct xt_concurrency *concurrency, int64_t begin, int64_t end);
void xt_concurrency_clear(struct xt_concurrency *concurrency);
