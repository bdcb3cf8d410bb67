#include "stream/window.h"

#include "stream/derive.h"
#include "stream/span.h"
#include "stream/task.h"

static struct xt_extent between(int64_t a, int64_t b)
{
	return (struct xt_extent){xt_least(a, b), xt_greatest(a, b)};
}

struct xt_extent xt_row_extent(const struct xt_batch *batch, size_t row)
{
	if (batch->table == &xt_task_table) {
		struct xt_task_times task = xt_task_times(batch, row);
		struct xt_extent host = between(task.dispatch, task.complete),
				 device = between(task.launch, task.terminate);
		return (struct xt_extent){xt_least(host.first, device.first),
					  xt_greatest(host.last, device.last)};
	}
	if (batch->table == &xt_span_table)
		return between(xt_int(batch, XT_SPAN_BEGIN_NS, row),
			       xt_int(batch, XT_SPAN_END_NS, row));
	if (batch->table == &xt_sample_table)
		return between(xt_int(batch, XT_SAMPLE_TS_NS, row),
			       xt_int(batch, XT_SAMPLE_END_NS, row));
	if (batch->table == &xt_cache_table)
		return between(xt_int(batch, XT_CACHE_TS_NS, row), XT_NULL);
	return between(batch->table == &xt_counter_table ? xt_int(batch, XT_COUNTER_TS_NS, row)
							 : XT_NULL,
		       XT_NULL);
}

static uint64_t needs_of(const struct xt_table *table, const char *const *fields)
{
	uint64_t needs = 0;
	for (; *fields; fields++)
		needs |= xt_table_field(table, *fields).needs;
	return needs;
}

uint64_t xt_extent_needs(const struct xt_table *table)
{
	return needs_of(table, (const char *[]){"overhead", "begin", "end", "ts", NULL});
}

uint64_t xt_window_needs(const struct xt_table *table)
{
	static const char *const steps[] = {"name", "category", "role", "step", NULL};
	return xt_extent_needs(table) | xt_table_field(table, "device").needs |
	       (table == &xt_span_table ? needs_of(table, steps) : 0);
}

/* A row is [first, last), or an instant if the two are equal. */
static bool overlaps(struct xt_extent row, int64_t from, int64_t to)
{
	return xt_known(row.first) && (!xt_known(to) || row.first < to) &&
	       (row.last > from || row.first >= from);
}

static bool overlaps_step(const struct xt_window *window, struct xt_extent row,
			  const struct xt_batch *tasks, size_t at)
{
	for (guint index = 0; index < window->step_ranges->len; index++) {
		struct xt_step_range range =
			g_array_index(window->step_ranges, struct xt_step_range, index);
		bool on_device = xt_known(range.device);
		if (tasks && on_device && xt_int(tasks, XT_TASK_DEVICE, at) != range.device)
			continue;
		if (tasks)
			row = between(xt_int(tasks,
					     on_device ? XT_TASK_LAUNCH_NS : XT_TASK_DISPATCH_NS,
					     at),
				      XT_NULL);
		if (overlaps(row, range.begin, range.end))
			return true;
	}
	return false;
}

bool xt_window_misses(const struct xt_window *window, int64_t least, int64_t greatest)
{
	struct xt_extent rows = {least, xt_or(xt_plus(greatest, 1), greatest)};
	return !overlaps(rows, window->from, window->to) ||
	       (xt_known(window->step) && !overlaps_step(window, rows, NULL, 0));
}

static bool is_other_step(const struct xt_window *window, const struct xt_batch *batch, size_t row)
{
	return batch->table == &xt_span_table && xt_known(window->step) &&
	       xt_or(xt_span_step(batch, row), window->step) != window->step;
}

void xt_window_mark(const struct xt_window *window, const struct xt_batch *batch, bool *keep)
{
	const struct xt_batch *tasks = batch->table == &xt_task_table ? batch : NULL;
	for (size_t row = 0; batch->table && batch->table->holds_events && row < batch->rows;
	     row++) {
		struct xt_extent extent = xt_row_extent(batch, row);
		keep[row] = keep[row] && overlaps(extent, window->from, window->to) &&
			    !is_other_step(window, batch, row) &&
			    (!xt_known(window->step) || overlaps_step(window, extent, tasks, row));
	}
}
