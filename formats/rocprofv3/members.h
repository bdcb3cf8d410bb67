/* A record taken apart in one pass. Private to this folder. */
#pragma once
#include "json/scan.h"

/* The members that are used, of any kind of record. Those that it lacks are all zeros. */
struct xt_members {
	struct xt_json_value kind, operation, thread_id, correlation_id, start_timestamp,
		end_timestamp, dispatch_info, stream_id, dst_agent_id, src_agent_id, bytes,
		kernel_id, formatted_kernel_name, gpu_index, operations, key, value;
};

struct xt_members xt_members_of(const struct xt_json_value *record);
