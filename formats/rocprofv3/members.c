#include "rocprofv3/members.h"

#include <stddef.h>

#define MEMBER(name)                                                       \
	{                                                                  \
#name, sizeof #name - 1, offsetof(struct xt_members, name) \
	}

static const struct {
	const char *name;
	size_t length, offset;
} member_places[] = {MEMBER(kind),
		     MEMBER(operation),
		     MEMBER(thread_id),
		     MEMBER(correlation_id),
		     MEMBER(start_timestamp),
		     MEMBER(end_timestamp),
		     MEMBER(dispatch_info),
		     MEMBER(stream_id),
		     MEMBER(dst_agent_id),
		     MEMBER(src_agent_id),
		     MEMBER(bytes),
		     MEMBER(kernel_id),
		     MEMBER(formatted_kernel_name),
		     MEMBER(gpu_index),
		     MEMBER(operations),
		     MEMBER(key),
		     MEMBER(value)};

struct xt_members xt_members_of(const struct xt_json_value *record)
{
	struct xt_members members = {0};
	struct xt_json json = xt_json_of(record->text, record->length);
	struct xt_json_value key, value;
	xt_json_enter(&json, '{');
	while (xt_json_member(&json, &key) && xt_json_value(&json, &value))
		for (size_t at = 0; at < G_N_ELEMENTS(member_places); at++)
			if (key.length == member_places[at].length &&
			    memcmp(key.text, member_places[at].name, key.length) == 0)
				memcpy((char *)&members + member_places[at].offset, &value,
				       sizeof value);
	return members;
}
