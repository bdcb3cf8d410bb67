#include "stream/task.h"

#include "base/simd.h"

/* Most tasks have four times, in order and not centuries apart, and then a length is a
 * plain difference. False if any row is not so. */
XT_VECTORIZED static bool subtract_all(const int64_t *const times[4], size_t rows,
				       int64_t *restrict host, int64_t *restrict active,
				       int64_t *restrict overhead)
{
	const int64_t *dispatch = times[0], *launch = times[1], *terminate = times[2],
		      *end = times[3];
	int64_t oddities = 0;
	for (size_t row = 0; row < rows; row++) {
		uint64_t whole = (uint64_t)end[row] - (uint64_t)dispatch[row],
			 running = (uint64_t)terminate[row] - (uint64_t)launch[row];
		oddities |= (dispatch[row] == XT_NULL) | (launch[row] < dispatch[row]) |
			    (terminate[row] < launch[row]) | (end[row] < terminate[row]) |
			    ((int64_t)whole < 0);
		host[row] = (int64_t)whole;
		active[row] = (int64_t)running;
		overhead[row] = (int64_t)(whole - running);
	}
	return !oddities;
}

struct xt_task_lengths xt_task_lengths(const struct xt_batch *tasks)
{
	size_t rows = tasks->rows;
	int64_t *room = g_new(int64_t, 3 * rows + 1);
	struct xt_task_lengths lengths = {room, room + rows, room + 2 * rows};
	const struct xt_column *columns = tasks->columns;
	const int64_t *times[] = {
		columns[XT_TASK_DISPATCH_NS].ints, columns[XT_TASK_LAUNCH_NS].ints,
		columns[XT_TASK_TERMINATE_NS].ints, columns[XT_TASK_COMPLETE_NS].ints};
	times[3] = times[3] ? times[3] : times[2];
	if (times[0] && times[1] && times[2] &&
	    subtract_all(times, rows, lengths.host, lengths.active, lengths.overhead))
		return lengths;
	for (size_t row = 0; row < rows; row++) {
		struct xt_task_times task = xt_task_times(tasks, row);
		lengths.host[row] = xt_task_host_ns(task);
		lengths.active[row] = xt_task_active_ns(task);
		lengths.overhead[row] = xt_minus(lengths.host[row], lengths.active[row]);
	}
	return lengths;
}
