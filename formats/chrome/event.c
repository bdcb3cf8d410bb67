#include "chrome/event.h"

#include "base/units.h"

static struct xt_json_value *member_named(struct xt_event_members *is,
					  const struct xt_json_value *key)
{
	switch (key->length) {
	case 2:
		return xt_json_is(key, "ph")   ? &is->ph
		       : xt_json_is(key, "ts") ? &is->ts
		       : xt_json_is(key, "id") ? &is->id
					       : NULL;
	case 3:
		return xt_json_is(key, "cat")	? &is->cat
		       : xt_json_is(key, "pid") ? &is->pid
		       : xt_json_is(key, "tid") ? &is->tid
		       : xt_json_is(key, "dur") ? &is->dur
		       : xt_json_is(key, "id2") ? &is->id
						: NULL;
	case 4:
		return xt_json_is(key, "name")	 ? &is->name
		       : xt_json_is(key, "args") ? &is->args
						 : NULL;
	default:
		return NULL;
	}
}

static void parse_args(struct xt_event *event, struct xt_json *json)
{
	const char *start = json->at;
	struct xt_event_arg arg;
	event->arg_count = 0;
	xt_json_enter(json, '{');
	while (xt_json_member(json, &arg.key) && xt_json_value(json, &arg.value))
		if (event->arg_count < G_N_ELEMENTS(event->arg_list))
			event->arg_list[event->arg_count++] = arg;
	event->is.args = (struct xt_json_value){start, (size_t)(json->at - start), XT_JSON_OBJECT};
}

bool xt_event_parse(struct xt_event *event, struct xt_json *json)
{
	struct xt_json_value key, ignored;
	event->is = (struct xt_event_members){0};
	event->arg_count = 0;
	event->text = json->at;
	if (xt_json_enter(json, '{'))
		while (xt_json_member(json, &key)) {
			struct xt_json_value *member = member_named(&event->is, &key);
			if (member == &event->is.args && xt_json_peek(json) == '{')
				parse_args(event, json);
			else
				xt_json_value(json, member ? member : &ignored);
		}
	event->length = (size_t)(json->at - event->text);
	event->phase = event->is.ph.length == 1 ? event->is.ph.text[0] : '\0';
	return json->state == XT_JSON_FINE;
}

struct xt_json_value xt_event_arg(const struct xt_event *event, const char *name)
{
	size_t length = strlen(name);
	for (size_t at = 0; at < event->arg_count; at++) {
		const struct xt_event_arg *arg = &event->arg_list[at];
		if (arg->key.length == length && memcmp(arg->key.text, name, length) == 0)
			return arg->value;
	}
	bool has_more = event->arg_count == G_N_ELEMENTS(event->arg_list);
	return has_more ? xt_json_get(&event->is.args, name) : (struct xt_json_value){0};
}

int64_t xt_event_int(struct xt_json_value value)
{
	return value.length ? xt_parse_int(value.text, value.length) : XT_NULL;
}

int64_t xt_event_ns(struct xt_json_value microseconds)
{
	return microseconds.length ? xt_parse_scaled(microseconds.text, microseconds.length, 3)
				   : XT_NULL;
}

int64_t xt_event_number_after(const struct xt_json_value *value, const char *prefix)
{
	if (!xt_json_starts(value, prefix))
		return XT_NULL;
	size_t start = strlen(prefix), end = start;
	while (end < value->length && g_ascii_isdigit(value->text[end]))
		end++;
	return xt_parse_int(value->text + start, end - start);
}
