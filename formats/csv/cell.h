/* How text and numbers are spelled in a cell. */
#pragma once
#include "base/value.h"

/* Text that would be taken for something else is written after an apostrophe: a formula, and
 * in a column of no declared type also a number. Apostrophes before those count too, so that
 * taking one off again is exact. */
bool xt_csv_needs_guard(const char *text, bool untyped);

/* The cell as `type`, or for XT_NONE as whatever it spells. Returns NULL, or why not. */
const char *xt_csv_parse_cell(const char *text, size_t length, enum xt_type type, char separator,
			      struct xt_value *value);
