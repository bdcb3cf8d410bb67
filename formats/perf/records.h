/* The run of records in perf.data: the kernel's, among perf's own. */
#pragma once
#include "perf/features.h"

/* Reads up to the offset `end`, or with UINT64_MAX as far as the input goes. Stops with a
 * warning where the records are cut or no longer make sense. */
void xt_perf_read_records(struct xt_source *source, struct xt_perf_session *session,
			  struct xt_input *input, uint64_t end);

/* Declares an event, given its attributes and its ids. False, with a failure, for too many. */
bool xt_perf_declare(struct xt_source *source, struct xt_perf_session *session,
		     struct xt_cursor attr, struct xt_cursor ids);

/* No part of the header is larger in a real recording. */
enum { XT_PERF_LARGEST_PART = 32 << 20 };
