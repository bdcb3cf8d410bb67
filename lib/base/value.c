#include "base/value.h"

#include <math.h>

#include "base/units.h"

static const struct xt_value unknown = {.type = XT_NONE};

static struct xt_value integer_or_unknown(int64_t integer)
{
	return xt_known(integer) ? (struct xt_value){.type = XT_INT, .integer = integer} : unknown;
}

struct xt_value xt_parse_number(const char *text, size_t length)
{
	char copy[128], *end;
	if (length == 0 || length >= sizeof copy)
		return unknown;
	memcpy(copy, text, length);
	copy[length] = '\0';
	if (strspn(copy, "+-0123456789") == length && xt_known(xt_parse_int(text, length)))
		return integer_or_unknown(xt_parse_int(text, length));
	if (strspn(copy, "+-0123456789.eE") != length)
		return unknown;
	double real = g_ascii_strtod(copy, &end);
	return *end ? unknown : (struct xt_value){.type = XT_REAL, .real = real};
}

static struct xt_value as_integer(struct xt_value value)
{
	if (value.type == XT_TEXT)
		return integer_or_unknown(xt_parse_int(value.text, value.length));
	if (value.type != XT_REAL)
		return integer_or_unknown(value.integer);
	bool whole = fabs(value.real) < 0x1p63 && value.real == trunc(value.real);
	return whole ? integer_or_unknown((int64_t)value.real) : unknown;
}

static struct xt_value as_real(struct xt_value value)
{
	if (value.type == XT_TEXT)
		value = xt_parse_number(value.text, value.length);
	if (value.type == XT_INT || value.type == XT_BOOL)
		return (struct xt_value){.type = XT_REAL, .real = (double)value.integer};
	return value;
}

struct xt_value xt_value_as(struct xt_value value, enum xt_type type, GString *scratch)
{
	if (value.type == type || value.type == XT_NONE)
		return value;
	if (type != XT_TEXT)
		return type == XT_REAL ? as_real(value) : as_integer(value);
	g_string_truncate(scratch, 0);
	xt_append_value(scratch, value);
	return (struct xt_value){.type = XT_TEXT, .text = scratch->str, .length = scratch->len};
}

void xt_append_value(GString *out, struct xt_value value)
{
	if (value.type == XT_INT)
		xt_append_int(out, value.integer);
	else if (value.type == XT_TEXT)
		g_string_append_len(out, value.text, (gssize)value.length);
	else if (value.type == XT_REAL)
		xt_append_real(out, value.real);
	else if (value.type == XT_BOOL)
		g_string_append(out, value.integer ? "true" : "false");
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A long double holds any int64 exactly. */
static long double number_of(struct xt_value value)
{
	return value.type == XT_REAL ? (long double)value.real : (long double)value.integer;
}

int xt_value_compare(struct xt_value a, struct xt_value b)
{
	if (a.type == XT_INT && b.type == XT_INT)
		return ORDER(a.integer, b.integer);
	if (a.type == XT_TEXT && b.type == XT_TEXT) {
		int order = memcmp(a.text, b.text, MIN(a.length, b.length));
		return order ? order : ORDER(a.length, b.length);
	}
	if (a.type == XT_NONE || b.type == XT_NONE || a.type == XT_TEXT || b.type == XT_TEXT)
		return ORDER(a.type, b.type);
	return ORDER(number_of(a), number_of(b));
}
