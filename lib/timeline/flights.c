#include "timeline/flights.h"

#include <glib.h>

#include "base/null.h"
#include "base/varint.h"

void xt_flights_init(struct xt_flights *flights, size_t budget, struct xt_error *err)
{
	*flights = (struct xt_flights){xt_sorter_open(budget / 2, err),
				       xt_sorter_open(budget / 2, err)};
}

void xt_flights_clear(struct xt_flights *flights)
{
	xt_sorter_close(flights->takeoffs);
	xt_sorter_close(flights->landings);
}

void xt_flights_add(struct xt_flights *flights, uint32_t track, int64_t begin, int64_t end)
{
	uint8_t bytes[XT_VARINT_BYTES];
	size_t size = (size_t)(xt_put_varint(bytes, track) - bytes);
	xt_sorter_add(flights->takeoffs, begin, bytes, size);
	if (xt_known(end))
		xt_sorter_add(flights->landings, end, bytes, size);
}

struct level {
	int64_t count, since;
	bool begun;
};

/* A count is shown only once all the changes at its time are in, so it has no false peak. */
void xt_flights_count(struct xt_flights *flights, size_t tracks, xt_flights_show *show,
		      void *context)
{
	g_autofree struct level *levels = g_new0(struct level, tracks);
	const struct xt_record *takeoff = xt_sorter_next(flights->takeoffs),
			       *landing = xt_sorter_next(flights->landings);
	while (takeoff || landing) {
		bool takes_off = !landing || (takeoff && takeoff->key < landing->key);
		const struct xt_record *change = takes_off ? takeoff : landing;
		uint64_t track;
		xt_get_varint(change->bytes, &track);
		struct level *level = &levels[track];
		if (level->begun && level->since != change->key)
			show(context, (uint32_t)track, level->since, (double)level->count);
		*level = (struct level){level->count + (takes_off ? 1 : -1), change->key, true};
		if (takes_off)
			takeoff = xt_sorter_next(flights->takeoffs);
		else
			landing = xt_sorter_next(flights->landings);
	}
	for (uint32_t track = 0; track < tracks; track++)
		if (levels[track].begun)
			show(context, track, levels[track].since, (double)levels[track].count);
}
