/* From files in any format to a stream that holds what was asked for. */
#pragma once
#include "inputs.h"
#include "stream/selection.h"
#include "symbols/paths.h"

struct xt_request {
	struct xt_selection selection; /* tables and filter; the window is worked out here */
	int64_t from_ns, to_ns;	       /* from each profile's start; null if not given */
	int64_t step, task_id;	       /* null if not given */
	bool keeps_launches;	       /* the spans around each kept task's dispatch */
	bool refuses_digest;
	struct xt_symbol_paths symbol_paths;
};

/* Sends headers, data and ends. The last `end` goes only if all went well. */
void xt_read_profiles(const struct xt_inputs *inputs, const struct xt_request *request,
		      struct xt_sink *out, struct xt_error *err);
