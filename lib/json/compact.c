#include "json/write.h"

/* Mending turns one byte into at most this many. */
enum { GROWTH = sizeof "\\u0000" - 1 };

static const char *skip_digits(const char *at, const char *end)
{
	while (at < end && *at >= '0' && *at <= '9')
		at++;
	return at;
}

static bool is_strict_number(const char *at, const char *end)
{
	const char *digits = at + (*at == '-');
	at = skip_digits(digits, end);
	if (at == digits || (*digits == '0' && at > digits + 1))
		return false;
	if (end - at > 1 && at[0] == '.' && g_ascii_isdigit(at[1]))
		at = skip_digits(at + 1, end);
	if (at == end || (*at != 'e' && *at != 'E'))
		return at == end;
	digits = at + 1 + (at[1] == '-' || at[1] == '+');
	return digits < end && skip_digits(digits, end) == end;
}

static size_t escape_length(const char *at, const char *end)
{
	if (at[1] != 'u')
		return at[1] && strchr("\"\\/bfnrt", at[1]) ? 2 : 0;
	for (int digit = 2; digit < 6; digit++)
		if (at + digit >= end || !g_ascii_isxdigit(at[digit]))
			return 0;
	return 6;
}

static char *put_string(char *to, const struct xt_json_value *string)
{
	static const char hex[] = "0123456789abcdef";
	*to++ = '"';
	for (const char *at = string->text, *end = at + string->length; at < end;) {
		unsigned char byte = (unsigned char)*at;
		size_t length;
		if (byte >= ' ' && byte != '\\') {
			*to++ = *at++;
		} else if (byte == '\\' && (length = escape_length(at, end))) {
			to = mempcpy(to, at, length);
			at += length;
		} else {
			to = mempcpy(to,
				     (char[]){'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]},
				     GROWTH);
			at++;
		}
	}
	*to++ = '"';
	return to;
}

static char *put_scalar(char *to, const struct xt_json_value *value)
{
	if (value->type == XT_JSON_STRING ||
	    (value->type == XT_JSON_NUMBER &&
	     !is_strict_number(value->text, value->text + value->length)))
		return put_string(to, value);
	return mempcpy(to, value->text, value->length);
}

static char *put_nested(char *to, const struct xt_json_value *value)
{
	struct xt_json json = xt_json_of(value->text, value->length);
	while (json.at < json.end) {
		char next = xt_json_peek(&json);
		struct xt_json_value scalar;
		if (next == '}' || next == ']') {
			to -= to[-1] == ',';
			*to++ = *json.at++;
		} else if (next == '{' || next == '[' || next == ',' || next == ':') {
			*to++ = *json.at++;
		} else if (xt_json_value(&json, &scalar)) {
			to = put_scalar(to, &scalar);
		} else {
			break;
		}
	}
	return to;
}

void xt_json_append_value(GString *out, const struct xt_json_value *value)
{
	size_t start = out->len;
	g_string_set_size(out, start + GROWTH * value->length + strlen("\"\""));
	bool nested = value->type == XT_JSON_ARRAY || value->type == XT_JSON_OBJECT;
	const char *end = (nested ? put_nested : put_scalar)(out->str + start, value);
	g_string_truncate(out, (size_t)(end - out->str));
}
