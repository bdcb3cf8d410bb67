/* Finding a CSV file's heading, and from it the separator and the table. */
#pragma once
#include "base/input.h"
#include "stream/schema.h"

struct xt_csv_heading {
	const struct xt_table *table;
	char separator;
	bool is_quoted;	     /* Its writer quotes every cell, so "" is only an empty one. */
	size_t offset, line; /* of the heading, which may follow a title */
};

/* Looks only at the window. False if no early line names a table's columns. */
bool xt_csv_find_heading(const struct xt_input *input, struct xt_csv_heading *found);

/* As xt_input_column, for a heading that may have spaces in and around it. */
int xt_csv_column(const struct xt_table *table, const char *heading);
