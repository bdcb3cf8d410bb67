#include "json/quick.h"

/* One zero byte is a stray, like any that is not UTF-8. More are a hole in the file, and the
 * quote beyond them belongs to some other string. */
static void take_string(struct xt_json *json, struct xt_json_value *value)
{
	const char *at = json->at + 1;
	*value = (struct xt_json_value){.text = at, .type = XT_JSON_STRING};
	while (*(at = xt_quick_run(at, json->end, xt_quick_plain_bytes)) != '"') {
		bool is_escape = *at == '\\';
		if (at + is_escape >= json->end || (at[0] == '\0' && at[1] == '\0')) {
			json->at = at + is_escape;
			xt_quick_stop(json);
			return;
		}
		value->escaped |= is_escape;
		at += 1 + is_escape;
	}
	value->length = (size_t)(at - value->text);
	json->at = at + 1;
}

static void take_word(struct xt_json *json, struct xt_json_value *value)
{
	const char *at = json->at;
	while (g_ascii_isalnum(*at) || *at == '.' || *at == '/' || *at == '-' || *at == '+')
		at++;
	*value = (struct xt_json_value){json->at, (size_t)(at - json->at), XT_JSON_NUMBER, false};
	if (xt_json_is(value, "null"))
		value->type = XT_JSON_NULL;
	else if (xt_json_is(value, "true") || xt_json_is(value, "false"))
		value->type = XT_JSON_BOOL;
	json->at = at;
	if (value->length == 0)
		xt_quick_stop(json);
}

static void take_nested(struct xt_json *json, struct xt_json_value *value)
{
	bool object = *json->at == '{';
	*value = (struct xt_json_value){.text = json->at,
					.type = object ? XT_JSON_OBJECT : XT_JSON_ARRAY};
	if (json->depth == XT_JSON_DEEPEST) {
		json->state = XT_JSON_TOO_DEEP;
		return;
	}
	struct xt_json_value inner;
	json->depth++;
	xt_quick_enter(json, *json->at);
	while (object ? xt_quick_member(json, &inner) : xt_quick_element(json))
		xt_quick_value(json, &inner);
	json->depth--;
	value->length = (size_t)(json->at - value->text);
}

const char *xt_quick_take_rare(const char *at, const char *end, unsigned depth,
			       struct xt_json_value *value, enum xt_json_state *state)
{
	struct xt_json json = {.at = at, .end = end, .depth = (uint16_t)depth};
	if (*json.at == '{' || *json.at == '[')
		take_nested(&json, value);
	else if (*json.at == '"')
		take_string(&json, value);
	else
		take_word(&json, value);
	*state = json.state;
	return json.at;
}

char xt_json_peek(struct xt_json *json)
{
	return xt_quick_peek(json);
}

bool xt_json_enter(struct xt_json *json, char bracket)
{
	return xt_quick_enter(json, bracket);
}

bool xt_json_member(struct xt_json *json, struct xt_json_value *key)
{
	return xt_quick_member(json, key);
}

bool xt_json_element(struct xt_json *json)
{
	return xt_quick_element(json);
}

bool xt_json_value(struct xt_json *json, struct xt_json_value *value)
{
	return xt_quick_value(json, value);
}

/* The number in a \uXXXX at `at`, or -1. */
static int32_t code_unit(const char *at, const char *end)
{
	if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
		return -1;
	int32_t unit = 0;
	for (int digit = 2; digit < 6; digit++) {
		if (!g_ascii_isxdigit(at[digit]))
			return -1;
		unit = unit * 16 + g_ascii_xdigit_value(at[digit]);
	}
	return unit;
}

static const char *append_escape(GString *out, const char *at, const char *end)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	int32_t unit = code_unit(at, end);
	if (unit < 0) {
		const char *letter = memchr(letters, at[1], sizeof letters - 1);
		/* Any other backslash is a Windows path that nobody escaped. */
		g_string_append_c(out, letter ? meanings[letter - letters] : '\\');
		return at + (letter ? 2 : 1);
	}
	int32_t low = code_unit(at + 6, end);
	if (unit >> 10 == 0xd800 >> 10 && low >= 0xdc00 && low <= 0xdfff) {
		unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
		at += 6;
	}
	g_string_append_unichar(out, unit && g_unichar_validate((gunichar)unit) ? (gunichar)unit
										: 0xfffd);
	return at + 6;
}

struct xt_json_value xt_json_unescape(const struct xt_json_value *value, GString *scratch)
{
	if (!value->escaped)
		return *value;
	g_string_truncate(scratch, 0);
	const char *at = value->text, *end = at + value->length;
	for (const char *escape; (escape = memchr(at, '\\', (size_t)(end - at)));) {
		g_string_append_len(scratch, at, escape - at);
		at = append_escape(scratch, escape, end);
	}
	g_string_append_len(scratch, at, end - at);
	return (struct xt_json_value){scratch->str, scratch->len, XT_JSON_STRING, false};
}

static bool key_is(const struct xt_json_value *key, const char *name)
{
	g_autoptr(GString) scratch = key->escaped ? g_string_new(NULL) : NULL;
	struct xt_json_value plain = xt_json_unescape(key, scratch);
	return xt_json_is(&plain, name);
}

struct xt_json_value xt_json_get(const struct xt_json_value *object, const char *name)
{
	struct xt_json_value key, value;
	if (object->type != XT_JSON_OBJECT)
		return (struct xt_json_value){0};
	struct xt_json json = xt_json_of(object->text, object->length);
	if (xt_json_enter(&json, '{'))
		while (xt_json_member(&json, &key) && xt_json_value(&json, &value))
			if (key_is(&key, name))
				return value;
	return (struct xt_json_value){0};
}

bool xt_json_find(const char *object, const char *name, struct xt_json_value *value)
{
	*value = xt_json_get(&(struct xt_json_value){object, strlen(object), XT_JSON_OBJECT}, name);
	return value->text;
}
