/* What the parts of a timeline share. Private to lib/timeline. */
#pragma once
#include "stacks/stacks.h"
#include "timeline/arguments.h"
#include "timeline/clocks.h"
#include "timeline/timeline.h"
#include "timeline/tracks.h"

enum xt_loss {
	XT_LOSS_TASK,
	XT_LOSS_ARROW,
	XT_LOSS_STAGE,
	XT_LOSS_SPAN,
	XT_LOSS_VALUE,
	XT_LOSS_SAMPLE,
	XT_LOSS_TRACK,
	XT_LOSS_COUNTER,
	XT_LOSSES,
};

struct xt_timeline {
	struct xt_timeline_options options;
	struct xt_error *err;
	struct xt_warnings *warnings;
	struct xt_timeline_totals totals;
	int64_t losses[XT_LOSSES];

	struct xt_names *names;
	struct xt_arguments *arguments;
	struct xt_name dispatch_name;
	struct xt_tracks tracks;
	struct xt_sorter *items;
	struct xt_sorter *flights; /* of struct xt_flight, by time */
	GPtrArray *clocks;	   /* by profile */

	/* The profile that is being read. */
	uint32_t profile;
	struct xt_clock *clock;
	struct xt_stacks *stacks;

	GByteArray *record;
	GString *text;
};

/* A task takes off or lands. */
struct xt_flight {
	uint32_t track : 31, takes_off : 1;
};

/* The track for slices with this key; the profile's overflow if there is no room for it. */
struct xt_track *xt_timeline_track(struct xt_timeline *timeline, const struct xt_track_key *key);
void xt_timeline_put(struct xt_timeline *timeline, struct xt_track *track, struct xt_item *item);

/* The names in a text column, each looked up once a batch. Free with g_free. */
struct xt_name *xt_timeline_names(struct xt_timeline *timeline, const struct xt_batch *batch,
				  size_t column, const char *unknown);

static inline struct xt_name xt_row_name(const struct xt_name *names, const struct xt_batch *batch,
					 size_t column, size_t row)
{
	int32_t code = xt_code(batch, column, row);
	return names[code < 0 ? 0 : code + 1];
}

void xt_timeline_add_tasks(struct xt_timeline *timeline, const struct xt_batch *tasks);
void xt_timeline_add_spans(struct xt_timeline *timeline, const struct xt_batch *spans);
void xt_timeline_add_counters(struct xt_timeline *timeline, const struct xt_batch *counters);
void xt_timeline_add_cache(struct xt_timeline *timeline, const struct xt_batch *cache);
void xt_timeline_add_samples(struct xt_timeline *timeline, const struct xt_batch *samples);

/* Once the clocks are aligned. */
void xt_timeline_paint(struct xt_timeline *timeline, struct xt_canvas *canvas);
