/* Losses, repairs and doubts, counted by kind. */
#pragma once
#include "base/error.h"
#include "stream/batch.h"

struct xt_warning {
	char *kind, *message;
	int64_t count;
};

/* Starts as {0}. */
struct xt_warnings {
	struct xt_warning *list;
	size_t count;
};

/* Adds to the kind's count, and keeps its first message. That is printed with the count
 * after it, so name the things counted: "tasks start before their dispatch; ...". */
XT_PRINTF(4, 5)
void xt_warn(struct xt_warnings *warnings, const char *kind, int64_t count, const char *format,
	     ...);
/* Adds the rows of a `warning` batch. */
void xt_warnings_gather(struct xt_warnings *warnings, const struct xt_batch *batch);
/* Sends them as a `warning` batch, then clears. */
void xt_warnings_put(struct xt_warnings *warnings, struct xt_sink *sink);
void xt_warnings_clear(struct xt_warnings *warnings);
