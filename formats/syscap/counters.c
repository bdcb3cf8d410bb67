#include "syscap/counters.h"

#include "stream/span.h"
#include "json/write.h"

enum { GROUP_SIZE = 8 };

struct counter {
	bool is_real;
	int32_t pid;
	char name[72];
};

GHashTable *xt_syscap_counters_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void xt_syscap_name_counters(GHashTable *counters, struct xt_syscap_record *record)
{
	struct xt_cursor *body = &record->body;
	for (uint16_t count = (uint16_t)xt_take_u64(body); count; count--) {
		struct {
			char category[32], name[32], description[52];
			uint32_t id : 24, is_real : 8;
			uint64_t value;
		} stored;
		xt_take_into(body, &stored, sizeof stored);
		if (body->overrun)
			return;
		struct counter *counter = g_new(struct counter, 1);
		*counter = (struct counter){stored.is_real, record->pid};
		g_snprintf(counter->name, sizeof counter->name, "%.32s: %.32s", stored.category,
			   stored.name);
		g_hash_table_insert(counters, GUINT_TO_POINTER(stored.id), counter);
	}
}

void xt_syscap_put_counters(GHashTable *counters, struct xt_syscap_record *record,
			    struct xt_source *source)
{
	struct xt_builder *rows = xt_source_rows(source, &xt_counter_table);
	struct xt_cursor *body = &record->body;
	for (uint16_t count = (uint16_t)xt_take_u64(body); count && !body->overrun; count--) {
		struct {
			uint32_t ids[GROUP_SIZE]; /* 0 in an unused place */
			union {
				int64_t integer;
				double real;
			} values[GROUP_SIZE];
		} group;
		xt_take_into(body, &group, sizeof group);
		for (size_t at = 0; at < GROUP_SIZE && group.ids[at]; at++) {
			const struct counter *counter =
				g_hash_table_lookup(counters, GUINT_TO_POINTER(group.ids[at]));
			if (!counter)
				continue;
			xt_set_text(rows, XT_COUNTER_NAME, counter->name);
			xt_set_int(rows, XT_COUNTER_PID, counter->pid < 0 ? XT_NULL : counter->pid);
			xt_set_int(rows, XT_COUNTER_TS_NS, record->time);
			xt_set_real(rows, XT_COUNTER_VALUE,
				    counter->is_real ? group.values[at].real
						     : (double)group.values[at].integer);
			xt_end_row(rows);
		}
	}
}

void xt_syscap_put_mark(struct xt_syscap_record *record, struct xt_source *source)
{
	struct {
		int64_t duration;
		char group[24], name[40];
	} mark;
	xt_take_into(&record->body, &mark, sizeof mark);
	g_autofree char *message = g_utf8_make_valid(xt_syscap_take_text(&record->body), -1);
	if (record->body.overrun)
		return;
	struct xt_builder *spans = xt_source_rows(source, &xt_span_table);
	xt_set_bytes(spans, XT_SPAN_NAME, mark.name, strnlen(mark.name, sizeof mark.name));
	xt_set_bytes(spans, XT_SPAN_CATEGORY, mark.group, strnlen(mark.group, sizeof mark.group));
	xt_set_text(spans, XT_SPAN_ROLE, xt_role_name(XT_ROLE_ANNOTATION));
	xt_set_int(spans, XT_SPAN_PID, record->pid < 0 ? XT_NULL : record->pid);
	xt_set_int(spans, XT_SPAN_BEGIN_NS, record->time);
	xt_set_int(spans, XT_SPAN_END_NS, xt_plus(record->time, mark.duration));
	if (*message) {
		g_autoptr(GString) args = g_string_new("{");
		xt_json_append_key(args, "message");
		xt_json_append_text(args, message);
		xt_set_text(spans, XT_SPAN_ARGS, g_string_append_c(args, '}')->str);
	}
	xt_end_row(spans);
}
