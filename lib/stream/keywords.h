/* The columns that hold one of a few words, such as a task's kind, as people type them. */
#pragma once
#include "stream/warnings.h"

/* The column's own spelling of a word in any letter case, with any spaces around it. A word that
 * it does not know comes back as it is, with a warning; so does any other column's value,
 * without. */
struct xt_value xt_as_keyword(const struct xt_table *table, int column, struct xt_value value,
			      struct xt_warnings *warnings);
