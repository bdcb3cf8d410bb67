#include "analysis/results/per_profile.h"

#include "stream/spool.h"

struct loop {
	struct xt_sink results; /* first, for put_numbered */
	struct xt_pipe *pipe;
	const struct xt_profile_analysis *analysis;
	void *context, *state;
	int64_t profile;
	struct xt_sink *destination;
	struct xt_spool *earlier; /* the results of all but the last profile */
};

static void put_numbered(struct xt_sink *sink, struct xt_batch *batch)
{
	struct loop *loop = (struct loop *)sink;
	int column = loop->pipe->several_profiles ? xt_batch_column(batch, "profile") : -1;
	for (size_t row = 0; column >= 0 && row < batch->rows; row++)
		xt_batch_set(batch, (size_t)column, row,
			     (struct xt_value){XT_INT, .integer = loop->profile});
	xt_put(loop->destination, batch);
}

static void close_profile(struct loop *loop, struct xt_sink *destination)
{
	loop->destination = destination;
	loop->analysis->close(loop->state, &loop->results, &loop->pipe->warnings);
	loop->profile++;
}

/* Only now is it known that the profile before was not the last. */
static void begin_profile(struct xt_pipe *pipe, void *context)
{
	struct loop *loop = context;
	if (loop->state && !loop->earlier)
		loop->earlier = xt_spool_open(&pipe->err);
	if (loop->state)
		close_profile(loop, xt_spool_sink(loop->earlier));
	loop->state = loop->analysis->open(loop->context, &pipe->err);
}

void xt_analyze_each_profile(struct xt_pipe *pipe, const struct xt_profile_analysis *analysis,
			     void *context)
{
	struct loop loop = {{put_numbered}, pipe, analysis, context};
	pipe->on_profile_begin = begin_profile;
	pipe->context = &loop;
	for (struct xt_batch *batch; (batch = xt_pipe_next(pipe));) {
		xt_put(&pipe->out, batch);
		analysis->add(loop.state, batch);
	}
	for (struct xt_batch *batch; loop.earlier && (batch = xt_spool_next(loop.earlier));)
		xt_put(&pipe->out, batch);
	if (loop.state)
		close_profile(&loop, &pipe->out);
	xt_spool_close(loop.earlier);
	pipe->on_profile_begin = NULL;
	pipe->context = NULL;
}
