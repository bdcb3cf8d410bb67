/* How many tasks each device has in flight, over time. Private to lib/timeline. */
#pragma once
#include "base/sort.h"

/* Take-offs mostly come in order, so keeping them apart spares them the sort. */
struct xt_flights {
	struct xt_sorter *takeoffs, *landings;
};

void xt_flights_init(struct xt_flights *flights, size_t budget, struct xt_error *err);
void xt_flights_clear(struct xt_flights *flights);

/* The end is null for a task that never lands. */
void xt_flights_add(struct xt_flights *flights, uint32_t track, int64_t begin, int64_t end);

typedef void xt_flights_show(void *context, uint32_t track, int64_t ns, double count);
/* Shows each track's counts in order of time. Every track is below `tracks`. */
void xt_flights_count(struct xt_flights *flights, size_t tracks, xt_flights_show *show,
		      void *context);
