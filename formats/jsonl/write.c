#include "json/write.h"
#include "jsonl/jsonl.h"

void xt_jsonl_append_cell(GString *out, const char *name, struct xt_value value)
{
	xt_json_append_key(out, name);
	if (value.type == XT_TEXT || value.type == XT_NONE)
		xt_json_append_text(out, value.type == XT_TEXT ? value.text : NULL);
	else if (value.type == XT_REAL)
		xt_json_append_real(out, value.real);
	else
		xt_append_value(out, value);
}
