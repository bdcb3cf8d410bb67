/* One cell of any type, for code that handles every table alike. */
#pragma once
#include <glib.h>
#include <math.h>

#include "base/null.h"

enum xt_type { XT_NONE, XT_BOOL, XT_INT, XT_REAL, XT_TEXT };

struct xt_value {
	enum xt_type type; /* XT_NONE if unknown */
	union {
		int64_t integer; /* also a bool */
		double real;
		struct {
			const char *text;
			size_t length;
		};
	};
};

/* Null, NaN and NULL are unknown. Text is borrowed. */
static inline struct xt_value xt_int_value(int64_t integer)
{
	return (struct xt_value){xt_known(integer) ? XT_INT : XT_NONE, .integer = integer};
}

static inline struct xt_value xt_real_value(double real)
{
	return (struct xt_value){isnan(real) ? XT_NONE : XT_REAL, .real = real};
}

static inline struct xt_value xt_text_value(const char *text)
{
	return (struct xt_value){text ? XT_TEXT : XT_NONE, .text = text,
				 .length = text ? strlen(text) : 0};
}

/* An integer if the text spells one that fits, else a real, else unknown. */
struct xt_value xt_parse_number(const char *text, size_t length);

/* The same value as another type; unknown if it has no such form. Scratch holds new text. */
struct xt_value xt_value_as(struct xt_value value, enum xt_type type, GString *scratch);

/* Appends nothing for unknown, and text as it is. */
void xt_append_value(GString *out, struct xt_value value);

/* Orders unknown, then numbers, then text by its bytes. */
int xt_value_compare(struct xt_value a, struct xt_value b);
