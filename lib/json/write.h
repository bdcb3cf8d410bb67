/* JSON values, appended to a string. What is unknown, or not finite, is written as null. */
#pragma once
#include <glib.h>
#include <stdint.h>

void xt_json_append_text(GString *out, const char *utf8);
void xt_json_append_int(GString *out, int64_t value);
void xt_json_append_real(GString *out, double value);

/* `"name":`, after a comma unless out ends with an opening brace. */
void xt_json_append_key(GString *out, const char *name);
