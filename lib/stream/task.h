/* A task's spans, as xtop-metrics(7) defines them. Every analysis takes them from here.
 * Each length is null if the task has no such span. */
#pragma once
#include "stream/batch.h"

struct xt_task_times {
	int64_t dispatch, launch, terminate, complete;
};

static inline struct xt_task_times xt_task_times(const struct xt_batch *tasks, size_t row)
{
	return (struct xt_task_times){
		xt_int(tasks, XT_TASK_DISPATCH_NS, row), xt_int(tasks, XT_TASK_LAUNCH_NS, row),
		xt_int(tasks, XT_TASK_TERMINATE_NS, row), xt_int(tasks, XT_TASK_COMPLETE_NS, row)};
}

static inline bool xt_task_unfinished(struct xt_task_times task)
{
	return !xt_known(task.terminate) && !xt_known(task.complete);
}

/* The two clocks disagree, so nothing that compares them can be trusted. */
static inline bool xt_task_starts_early(struct xt_task_times task)
{
	return xt_known(task.launch) && task.launch < task.dispatch;
}

static inline int64_t xt_task_active_ns(struct xt_task_times task)
{
	return xt_length(task.launch, task.terminate);
}

/* Most GPU traces record no completion; the end on the device then stands in. */
static inline int64_t xt_task_host_end(struct xt_task_times task)
{
	return xt_or(task.complete, task.terminate);
}

static inline bool xt_task_is_reversed(struct xt_task_times task)
{
	return (xt_known(task.terminate) && task.terminate < task.launch) ||
	       (xt_known(task.complete) && task.complete < task.dispatch);
}

static inline int64_t xt_task_host_ns(struct xt_task_times task)
{
	bool false_end = !xt_known(task.complete) && xt_task_is_reversed(task);
	return xt_task_starts_early(task) || false_end
		       ? XT_NULL
		       : xt_length(task.dispatch, xt_task_host_end(task));
}

static inline int64_t xt_task_overhead_ns(struct xt_task_times task)
{
	return xt_minus(xt_task_host_ns(task), xt_task_active_ns(task));
}

static inline int64_t xt_task_queue_ns(struct xt_task_times task)
{
	return xt_length(task.dispatch, task.launch);
}

static inline int64_t xt_task_return_ns(struct xt_task_times task)
{
	return xt_task_starts_early(task) ? XT_NULL : xt_minus(task.complete, task.terminate);
}

/* Three of those lengths for each row of a batch, which is much faster than one by one. */
struct xt_task_lengths {
	int64_t *host, *active, *overhead;
};

struct xt_task_lengths xt_task_lengths(const struct xt_batch *tasks);

static inline void xt_task_lengths_clear(struct xt_task_lengths *lengths)
{
	g_free(lengths->host); /* The others lie behind it. */
}

typedef struct xt_task_lengths xt_lengths;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(xt_lengths, xt_task_lengths_clear)
