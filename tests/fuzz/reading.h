/* Reading bytes as xtop-read would, within this process. */
#pragma once
#include "stream/source.h"

struct reading {
	struct xt_sink *sink;
	const char *format; /* If given, bytes in any other format are not read. */
	const char *only;   /* as for --only; may be NULL */
	bool recognized;    /* These two are results. */
	struct xt_error err;
};

void read_bytes(struct reading *reading, const void *bytes, size_t size);

/* A sink that asserts what later stages rely on without looking. */
void check_rows(struct xt_sink *sink, struct xt_batch *batch);
