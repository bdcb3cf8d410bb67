#include "analysis/gaps/blame.h"

static const double wrapped_fraction = 0.9;
enum { MOST_STEPS_SEARCHED = 256 };

struct xt_suspects xt_suspects(struct xt_host_ranges *ranges, const struct xt_step_index *steps)
{
	struct xt_suspects suspects = {ranges, steps,
				       g_new(struct xt_dispatch_range, steps->count + 1)};
	for (size_t at = 0; at <= steps->count; at++)
		suspects.dispatches[at] = (struct xt_dispatch_range){XT_NULL, XT_NULL};
	return suspects;
}

static void widen(struct xt_dispatch_range *range, int64_t dispatch)
{
	range->first = xt_least(range->first, dispatch);
	range->last = xt_greatest(range->last, dispatch);
}

void xt_suspects_note_dispatch(struct xt_suspects *suspects, const struct xt_step *step,
			       int64_t dispatch)
{
	widen(&suspects->dispatches[suspects->steps->count], dispatch);
	if (step)
		widen(&suspects->dispatches[step - suspects->steps->steps], dispatch);
}

/* An operator around the only launch is where that launch came from, and no wrapper. */
static bool holds_every_launch(const struct xt_host_range *range,
			       struct xt_dispatch_range dispatches)
{
	bool may_launch_alone = range->role == XT_ROLE_OPERATOR || range->role == XT_ROLE_API;
	return range->begin <= dispatches.first && dispatches.last < range->end &&
	       (dispatches.first < dispatches.last || !may_launch_alone);
}

/* A range opened just inside the step misses a little of it. The launches tell such a wrapper
 * from a data loader that is slow enough to fill the step. */
static bool wraps(const struct xt_suspects *suspects, const struct xt_host_range *range,
		  const struct xt_step *step)
{
	if (range->begin <= step->begin && step->end <= range->end)
		return true;
	int64_t covered = MIN(range->end, step->end) - MAX(range->begin, step->begin);
	return (double)covered >= wrapped_fraction * (double)(step->end - step->begin) &&
	       holds_every_launch(range, suspects->dispatches[step - suspects->steps->steps]);
}

static bool holds_a_step(const struct xt_step_index *index, const struct xt_host_range *range,
			 int64_t pid)
{
	size_t first = xt_step_after(index, range->begin - 1),
	       bound = MIN(index->count, first + MOST_STEPS_SEARCHED);
	for (size_t at = first; at < bound && index->steps[at].begin < range->end; at++)
		if (index->steps[at].pid == pid && index->steps[at].end <= range->end)
			return true;
	return false;
}

/* With no steps on the host, the whole run is the step. */
static bool is_wrapper(const struct xt_suspects *suspects, const struct xt_host_range *range,
		       const struct xt_step *step, int64_t pid)
{
	const struct xt_step_index *index = suspects->steps;
	if (!index->on_host)
		return holds_every_launch(range, suspects->dispatches[index->count]);
	return (step && wraps(suspects, range, step)) || holds_a_step(index, range, pid);
}

static void search_thread(struct xt_suspects *suspects, const struct xt_step *step, int64_t pid,
			  int64_t tid, int64_t time, struct xt_blame *blame)
{
	struct xt_nest nest = xt_host_ranges_at(suspects->ranges, pid, tid, time);
	for (const struct xt_host_range *range = nest.ranges; nest.depth--; range++) {
		blame->until = MIN(blame->until, range->end);
		if (xt_known(blame->culprit))
			blame->innermost = range->label;
		else if (!is_wrapper(suspects, range, step, pid))
			blame->culprit = range->label;
	}
}

struct xt_blame xt_blame_at(struct xt_suspects *suspects, int64_t pid, int64_t tid, int64_t time)
{
	const struct xt_step_index *index = suspects->steps;
	struct xt_blame blame = {XT_NULL, XT_NULL, INT64_MAX};
	const struct xt_step *step = NULL;
	if (index->on_host) {
		step = xt_step_of(index, (struct xt_step_query){.dispatch = time, .pid = pid});
		size_t next = xt_step_after(index, time);
		blame.until = MIN(step ? step->end : INT64_MAX,
				  next < index->count ? index->steps[next].begin : INT64_MAX);
	}
	search_thread(suspects, step, pid, tid, time, &blame);
	if (!xt_known(blame.culprit) && step && (step->pid != pid || step->tid != tid))
		search_thread(suspects, step, step->pid, step->tid, time, &blame);
	blame.until = MIN(blame.until, xt_host_ranges_next_begin(suspects->ranges));
	return blame;
}

void xt_suspects_clear(struct xt_suspects *suspects)
{
	g_clear_pointer(&suspects->dispatches, g_free);
}
