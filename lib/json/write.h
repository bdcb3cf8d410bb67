/* JSON values, appended to a string. What is unknown, or not finite, is written as null. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "json/scan.h"

void xt_json_append_text(GString *out, const char *utf8);
void xt_json_append_int(GString *out, int64_t value);
void xt_json_append_real(GString *out, double value);

/* `"name":`, after a comma unless out ends with an opening brace. */
void xt_json_append_key(GString *out, const char *name);

/* A value that the scanner took, as strict JSON with no white space. What only the scanner
 * would accept is mended: a bare `inf` is quoted, a control or a stray backslash escaped. */
void xt_json_append_value(GString *out, const struct xt_json_value *value);
