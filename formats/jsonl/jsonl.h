/* JSON Lines: the stream as text, one object a line, with the table's name in "type". */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_jsonl_format;

/* `"name":value` for one cell, after a comma if need be. */
void xt_jsonl_append_cell(GString *out, const char *name, struct xt_value value);
