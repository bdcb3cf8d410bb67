/* A pull tokenizer for JSON in memory. It allocates nothing, and converts only what it is
 * asked to. A zero byte must follow the text: it stands in for every bounds check.
 *
 *	if (xt_json_enter(&json, '{'))
 *		while (xt_json_member(&json, &key) && xt_json_value(&json, &value))
 *			...
 *	if (json.state != XT_JSON_FINE) ...
 */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { XT_JSON_DEEPEST = 512 };

enum xt_json_state {
	XT_JSON_FINE,
	XT_JSON_CUT, /* The text ran out: a streaming caller reads more and starts again. */
	XT_JSON_MALFORMED,
	XT_JSON_TOO_DEEP,
};

struct xt_json {
	const char *at, *end;
	enum xt_json_state state;
	bool after_value; /* so a comma or a closing bracket comes next */
	uint16_t depth;
};

enum xt_json_type {
	XT_JSON_NULL,
	XT_JSON_BOOL,
	XT_JSON_NUMBER, /* or a bare `inf` or `NaN`, which producers do write */
	XT_JSON_STRING,
	XT_JSON_ARRAY,
	XT_JSON_OBJECT,
};

/* Points into the text. A string's quotes are left out; its escapes are not yet undone. */
struct xt_json_value {
	const char *text;
	size_t length;
	enum xt_json_type type;
	bool escaped;
};

static inline struct xt_json xt_json_of(const char *text, size_t length)
{
	return (struct xt_json){.at = text, .end = text + length};
}

/* Skips white space, and returns the next byte without taking it. */
char xt_json_peek(struct xt_json *json);

/* Each returns false on failure; member and element also at the closing bracket. */
bool xt_json_enter(struct xt_json *json, char bracket);
bool xt_json_member(struct xt_json *json, struct xt_json_value *key);
bool xt_json_element(struct xt_json *json);
/* Takes one whole value, with all that is nested in it. */
bool xt_json_value(struct xt_json *json, struct xt_json_value *value);

static inline bool xt_json_is(const struct xt_json_value *value, const char *text)
{
	return value->length == strlen(text) && memcmp(value->text, text, value->length) == 0;
}

static inline bool xt_json_starts(const struct xt_json_value *value, const char *prefix)
{
	return value->length >= strlen(prefix) && memcmp(value->text, prefix, strlen(prefix)) == 0;
}

/* The value with its escapes undone: itself if it has none, else held by scratch. */
struct xt_json_value xt_json_unescape(const struct xt_json_value *value, GString *scratch);

/* Finds a member of an object given as a C string. */
bool xt_json_find(const char *object, const char *name, struct xt_json_value *value);
/* The same for a value that the scanner took. All zeros if it has no such member. */
struct xt_json_value xt_json_get(const struct xt_json_value *object, const char *name);
