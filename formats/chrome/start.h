/* Telling a trace from other text. */
#pragma once
#include "base/input.h"

enum { XT_USUAL_REACH = 64 << 10 };

struct xt_trace_start {
	size_t offset; /* in the window, past a byte order mark and white space */
	char bracket;  /* what is there, or would be but for one bad byte; 0 for no trace */
};

/* Looks up to `reach` bytes ahead for a sign of events, and skips nothing. */
struct xt_trace_start xt_find_trace_start(struct xt_input *input, size_t reach);
