/* The sweep through time. A viewer pairs each end with the latest begin on its lane, so two
 * slices that partly overlap there would silently swap ends: they must get lanes of their own.
 * Items are sorted by their profile's own times, which is enough, as no track has two profiles. */
#include "timeline/state.h"

enum {
	DEEPEST_NEST = 200,   /* Perfetto drops a slice that lies 255 deep. */
	MOST_LANES = 1 << 19, /* A lane takes 20 to 40 bytes. */
};

struct painter {
	struct xt_timeline *timeline;
	struct xt_canvas *canvas;
	struct xt_timeline_totals *totals;
	uint32_t last_id;
	size_t lanes_left; /* to remember. A later lane serves one slice, and is forgotten. */
};

static struct xt_track *track_numbered(const struct painter *painter, uint32_t index)
{
	return painter->timeline->tracks.list->pdata[index];
}

static int64_t on_axis(const struct painter *painter, const struct xt_track *track, int64_t ns)
{
	const struct xt_clock *clock = painter->timeline->clocks->pdata[track->key.profile];
	return ns + clock->shift_ns;
}

static uint32_t declare(struct painter *painter, const struct xt_track *track)
{
	struct xt_canvas_track declared = track->drawn;
	g_autofree char *label =
		declared.name ? NULL : xt_track_label(&painter->timeline->tracks, track);
	declared.name = label ? label : declared.name;
	declared.id = ++painter->last_id;
	painter->canvas->track(painter->canvas, &declared);
	painter->totals->lanes += declared.form == XT_TRACK_LANE;
	return declared.id;
}

static void declare_tracks(struct painter *painter)
{
	struct xt_tracks *tracks = &painter->timeline->tracks;
	g_autoptr(GPtrArray) used = xt_tracks_in_order(tracks);
	for (guint at = 0, devices = 0; at < used->len; at++) {
		const struct xt_track *track = used->pdata[at];
		if (!track->parent)
			devices = 0;
		else if (track->key.kind == XT_UNIT_GROUP && !track->parent->parent)
			devices++;
		tracks->several_devices |= devices > 1;
	}
	for (guint at = 0; at < used->len; at++) {
		struct xt_track *track = used->pdata[at];
		track->drawn = (struct xt_canvas_track){
			.parent = track->parent ? track->parent->drawn.id : 0,
			.form = xt_track_form(track),
			.rank = (int32_t)at};
		if (track->drawn.form ==
		    XT_TRACK_COUNTER) /* A canvas may need it for each value. */
			track->drawn.name = xt_track_label(tracks, track);
		track->drawn.id = declare(painter, track);
		painter->totals->tracks += track->drawn.form != XT_TRACK_GROUP;
	}
}

/* Nested items keep a track's first lane to themselves. */
static bool nests(const struct xt_track *track)
{
	enum xt_track_kind kind = track->key.kind;
	return kind == XT_HOST_THREAD || kind == XT_DEVICE_RANGES || kind == XT_STEPS;
}

static uint32_t take_lane(struct painter *painter, struct xt_track *track, int64_t begin,
			  int64_t end)
{
	uint32_t lane = xt_lanes_take(&track->lanes, begin, end);
	if (lane)
		return lane;
	bool is_first = track->lanes.count == 0 && !nests(track);
	lane = is_first ? track->drawn.id : declare(painter, track);
	if (is_first || painter->lanes_left) {
		painter->lanes_left -= !is_first;
		xt_lanes_add(&track->lanes, lane, end);
	}
	return lane;
}

/* Ends the nested slices that are over by `now`, and returns when the next one ends. */
static int64_t unwind(struct painter *painter, struct xt_track *track, int64_t now)
{
	for (GArray *nest = track->nest; nest && nest->len; g_array_set_size(nest, nest->len - 1)) {
		int64_t end = g_array_index(nest, int64_t, nest->len - 1);
		if (end > now)
			return end;
		painter->canvas->end(painter->canvas, track->drawn.id, end);
	}
	return INT64_MAX;
}

/* What never ended stays out of the nest, or all that follows would seem to be part of it. */
static bool enter_nest(struct painter *painter, struct xt_track *track,
		       const struct xt_slice *slice, int64_t end)
{
	if (!nests(track) || end > unwind(painter, track, slice->begin_ns) ||
	    !xt_known(slice->length_ns))
		return false;
	if (slice->length_ns == 0)
		return true;
	if (!track->nest)
		track->nest = g_array_new(FALSE, FALSE, sizeof end);
	if (track->nest->len == DEEPEST_NEST)
		return false;
	g_array_append_val(track->nest, end);
	return true;
}

/* A viewer draws an arrow from the end of a slice, so it has to start from an instant. */
static void mark_dispatch(struct painter *painter, struct xt_slice slice,
			  const struct xt_item *task)
{
	slice.name = slice.category = painter->timeline->dispatch_name;
	slice.length_ns = 0;
	slice.arrow_out = task->arrow;
	slice.argument_count = task->has_facts >> XT_FACT_TASK_ID & 1; /* That is the first. */
	painter->canvas->begin(painter->canvas, &slice);
	painter->totals->slices++;
}

static void paint_slice(struct painter *painter, struct xt_track *track, const struct xt_item *item)
{
	struct xt_canvas_track lane = {track->drawn.id, track->drawn.parent};
	struct xt_slice slice = {
		&lane,
		item->name,
		item->category,
		on_axis(painter, track, item->begin),
		item->length,
		.arrow_out = item->kind == XT_ITEM_DISPATCH && item->length == 0 ? item->arrow : 0,
		.arrow_in = item->kind == XT_ITEM_SLICE ? item->arrow : 0};
	int64_t end = xt_known(item->length) ? slice.begin_ns + item->length : INT64_MAX;
	bool nested = enter_nest(painter, track, &slice, end);
	if (!nested)
		lane.id = take_lane(painter, track, slice.begin_ns, end);
	xt_arguments_list(painter->timeline->arguments, item, &slice);
	painter->canvas->begin(painter->canvas, &slice);
	if (item->kind == XT_ITEM_DISPATCH && item->arrow && !slice.arrow_out)
		mark_dispatch(painter, slice, item);
	if (!nested && item->length > 0)
		painter->canvas->end(painter->canvas, lane.id, end);

	struct xt_timeline_totals *totals = painter->totals;
	bool on_device = track->key.kind >= XT_UNIT_GROUP;
	totals->slices++;
	if (track->key.kind != XT_DISPATCHES)
		*(on_device ? &totals->device_events : &totals->host_events) +=
			item->length > 0 ? 2 : 1;
}

static void paint_value(struct painter *painter, const struct xt_track *track, int64_t ns,
			double value)
{
	painter->canvas->count(painter->canvas, &track->drawn, on_axis(painter, track, ns), value);
	painter->totals->counter_values++;
}

static void paint_items(struct painter *painter)
{
	struct xt_timeline *timeline = painter->timeline;
	struct xt_item item;
	for (const struct xt_record *record; (record = xt_sorter_next(timeline->items));) {
		xt_item_get(&item, record, timeline->names);
		struct xt_track *track = track_numbered(painter, item.track);
		if (item.kind == XT_ITEM_VALUE)
			paint_value(painter, track, item.begin, item.value);
		else
			paint_slice(painter, track, &item);
	}
	for (guint at = 0; at < timeline->tracks.list->len; at++)
		unwind(painter, track_numbered(painter, at), INT64_MAX);
}

/* A count is drawn only once all the changes at its time are in, so it shows no false peak. */
static void paint_flights(struct painter *painter)
{
	guint tracks = painter->timeline->tracks.list->len;
	g_autofree struct {
		int64_t count, since;
		bool begun;
	} *levels = g_malloc0_n(tracks, sizeof *levels);
	struct xt_flight flight;
	for (const struct xt_record *record;
	     (record = xt_sorter_next(painter->timeline->flights));) {
		memcpy(&flight, record->bytes, sizeof flight);
		uint32_t at = flight.track;
		if (levels[at].begun && levels[at].since != record->key)
			paint_value(painter, track_numbered(painter, at), levels[at].since,
				    (double)levels[at].count);
		levels[at].count += flight.takes_off ? 1 : -1;
		levels[at].since = record->key;
		levels[at].begun = true;
	}
	for (guint at = 0; at < tracks; at++)
		if (levels[at].begun)
			paint_value(painter, track_numbered(painter, at), levels[at].since,
				    (double)levels[at].count);
}

void xt_timeline_paint(struct xt_timeline *timeline, struct xt_canvas *canvas)
{
	struct painter painter = {timeline, canvas, &timeline->totals, .lanes_left = MOST_LANES};
	declare_tracks(&painter);
	paint_items(&painter);
	paint_flights(&painter);
}
