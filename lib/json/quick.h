/* The tokenizer itself: xt_quick_X is scan.h's xt_json_X, inline, for a loop over gigabytes.
 * The rare path is not given the state's address, so that can stay in registers. */
#pragma once
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "json/scan.h"

#define XT_QUICK static inline __attribute__((always_inline))

/* Takes any value at `at`, and returns where it stopped. */
const char *xt_quick_take_rare(const char *at, const char *end, unsigned depth,
			       struct xt_json_value *value, enum xt_json_state *state);

XT_QUICK bool xt_quick_stop(struct xt_json *json)
{
	if (json->state == XT_JSON_FINE)
		json->state = json->at >= json->end ? XT_JSON_CUT : XT_JSON_MALFORMED;
	return false;
}

/* Keys, numbers and indents are short and of changing length, so a loop over their bytes
 * spends its time on mispredicted branches. These look at 16 bytes at once, without any. */
#ifdef __SSE2__
enum { XT_QUICK_STRIDE = 16 };

XT_QUICK __m128i xt_quick_equal(const char *at, char byte)
{
	return _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8(byte));
}

XT_QUICK unsigned xt_quick_plain_bytes(const char *at)
{
	__m128i stops =
		xt_quick_equal(at, '"') | xt_quick_equal(at, '\\') | xt_quick_equal(at, '\0');
	return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8(stops) | 1U << XT_QUICK_STRIDE);
}

/* From the point to the digit 9. The slash between them does no harm: a number is checked when
 * it is converted. */
XT_QUICK unsigned xt_quick_decimal_bytes(const char *at)
{
	__m128i shifted =
		_mm_add_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8(INT8_MAX - '9'));
	__m128i others = _mm_cmplt_epi8(shifted, _mm_set1_epi8(INT8_MAX - '9' + '.'));
	return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8(others) | 1U << XT_QUICK_STRIDE);
}
#else
enum { XT_QUICK_STRIDE = 1 };

XT_QUICK unsigned xt_quick_plain_bytes(const char *at)
{
	return *at != '"' && *at != '\\' && *at != '\0';
}

XT_QUICK unsigned xt_quick_decimal_bytes(const char *at)
{
	return *at >= '.' && *at <= '9';
}
#endif

/* Skips the bytes that `count` accepts, but may stop early near the end. */
XT_QUICK const char *xt_quick_run(const char *at, const char *end,
				  unsigned (*count)(const char *at))
{
	while (end - at >= XT_QUICK_STRIDE) {
		unsigned length = count(at);
		if (length < XT_QUICK_STRIDE)
			return at + length;
		at += XT_QUICK_STRIDE;
	}
	return at;
}

XT_QUICK char xt_quick_peek(struct xt_json *json)
{
	const char *at = json->at;
	while ((unsigned char)*at <= ' ' &&
	       (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
		at++;
	json->at = at;
	return *at;
}

XT_QUICK bool xt_quick_take(struct xt_json *json, char expected)
{
	if (*json->at != expected && xt_quick_peek(json) != expected)
		return xt_quick_stop(json);
	json->at++;
	return true;
}

XT_QUICK bool xt_quick_enter(struct xt_json *json, char bracket)
{
	json->after_value = false;
	return xt_quick_take(json, bracket);
}

XT_QUICK bool xt_quick_value(struct xt_json *json, struct xt_json_value *value)
{
	bool is_string = xt_quick_peek(json) == '"';
	const char *start = json->at + is_string, *at;
	json->after_value = true;
	if (is_string && *(at = xt_quick_run(start, json->end, xt_quick_plain_bytes)) == '"') {
		*value = (struct xt_json_value){start, (size_t)(at - start), XT_JSON_STRING, false};
		json->at = at + 1;
		return true;
	}
	if (!is_string && (at = xt_quick_run(start, json->end, xt_quick_decimal_bytes)) > start &&
	    (*at == ',' || *at == '\n' || *at == '}' || *at == ']')) {
		*value = (struct xt_json_value){start, (size_t)(at - start), XT_JSON_NUMBER, false};
		json->at = at;
		return true;
	}
	enum xt_json_state state;
	json->at = xt_quick_take_rare(json->at, json->end, json->depth, value, &state);
	if (state != XT_JSON_FINE)
		json->state = state;
	return json->state == XT_JSON_FINE;
}

/* True if another item follows, false after the closing bracket. */
XT_QUICK bool xt_quick_next_item(struct xt_json *json, char closing)
{
	if (json->state != XT_JSON_FINE)
		return false;
	if (json->after_value && *json->at == ',')
		json->at++;
	else if (json->after_value && xt_quick_peek(json) != closing && !xt_quick_take(json, ','))
		return false;
	json->after_value = xt_quick_peek(json) == closing;
	if (json->after_value)
		json->at++;
	return !json->after_value;
}

XT_QUICK bool xt_quick_member(struct xt_json *json, struct xt_json_value *key)
{
	return xt_quick_next_item(json, '}') && (*json->at == '"' || xt_quick_stop(json)) &&
	       xt_quick_value(json, key) && xt_quick_take(json, ':');
}

XT_QUICK bool xt_quick_element(struct xt_json *json)
{
	return xt_quick_next_item(json, ']');
}
