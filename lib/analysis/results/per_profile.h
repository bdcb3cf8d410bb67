/* The main loop of a filter that answers for each profile by itself. It passes its input on,
 * numbers the result rows if there are several profiles, and sends them before the last `end`. */
#pragma once
#include "stream/pipe.h"

/* `context` is what the caller gave xt_analyze_each_profile. */
struct xt_profile_analysis {
	void *(*open)(void *context, struct xt_error *err);
	void (*add)(void *state, struct xt_batch *batch);
	/* Sends the results and frees the state, after a failure too. */
	void (*close)(void *state, struct xt_sink *results, struct xt_warnings *warnings);
};

void xt_analyze_each_profile(struct xt_pipe *pipe, const struct xt_profile_analysis *analysis,
			     void *context);
