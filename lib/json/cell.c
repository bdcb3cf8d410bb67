#include "json/cell.h"

struct xt_value xt_json_cell(const struct xt_json_value *json, GString *scratch)
{
	struct xt_json_value plain = xt_json_unescape(json, scratch);
	struct xt_value text = {.type = XT_TEXT, .text = plain.text, .length = plain.length};
	if (json->type == XT_JSON_NULL || (json->type == XT_JSON_NUMBER && xt_json_is(json, "NaN")))
		return (struct xt_value){.type = XT_NONE};
	if (json->type == XT_JSON_BOOL)
		return (struct xt_value){.type = XT_BOOL, .integer = json->text[0] == 't'};
	struct xt_value number =
		json->type == XT_JSON_NUMBER ? xt_parse_number(plain.text, plain.length) : text;
	return number.type == XT_NONE ? text : number;
}
