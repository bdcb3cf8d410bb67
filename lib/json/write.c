#include "json/write.h"

#include <math.h>

#include "base/append.h"
#include "base/units.h"

/* DEL and the C1 controls are legal in JSON, but a terminal obeys them. */
static size_t escape_length(const unsigned char *at)
{
	if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
		return 2;
	return at[0] < ' ' || at[0] == '"' || at[0] == '\\' || at[0] == 0x7f;
}

void xt_json_append_text(GString *out, const char *utf8)
{
	static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
	if (!utf8) {
		xt_append(out, "null", strlen("null"));
		return;
	}
	g_string_append_c(out, '"');
	for (const char *at = utf8; *at;) {
		const char *plain = at;
		size_t length;
		while (!(length = escape_length((const unsigned char *)at)))
			at++;
		xt_append(out, plain, (size_t)(at - plain));
		if (!*at)
			break;
		const char *named = strchr(special, *at);
		if (named) {
			g_string_append_c(out, '\\');
			g_string_append_c(out, letters[named - special]);
		} else {
			g_string_append_printf(out, "\\u%04x", (unsigned char)at[length - 1]);
		}
		at += length;
	}
	g_string_append_c(out, '"');
}

void xt_json_append_int(GString *out, int64_t value)
{
	if (xt_known(value))
		xt_append_int(out, value);
	else
		xt_append(out, "null", strlen("null"));
}

void xt_json_append_real(GString *out, double value)
{
	if (isfinite(value))
		xt_append_real(out, value);
	else
		xt_append(out, "null", strlen("null"));
}

void xt_json_append_key(GString *out, const char *name)
{
	if (out->len && out->str[out->len - 1] != '{')
		g_string_append_c(out, ',');
	xt_json_append_text(out, name);
	g_string_append_c(out, ':');
}
