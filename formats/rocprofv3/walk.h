/* Finds the records of a file of any size, and steps over damage. Private to this folder.
 *
 * All that grows is an array of small objects, so the walk takes each object in an array whole,
 * and goes token by token through all else. */
#pragma once
#include "stream/source.h"
#include "json/scan.h"

#define XT_ROCPROFV3_KEY "rocprofiler-sdk-tool"

struct xt_record_walker {
	struct xt_source *source;
	/* `key` names the array, or is "metadata"; after damage it is empty until the next. */
	void (*on_record)(struct xt_record_walker *walker, const char *key,
			  const struct xt_json_value *record);
	void (*on_process)(struct xt_record_walker *walker); /* as each begins */
};

bool xt_rocprofv3_starts(struct xt_input *input);
void xt_walk_records(struct xt_record_walker *walker);
/* Counts a damaged place at the input's offset. */
void xt_report_damage(struct xt_source *source, const char *what);
