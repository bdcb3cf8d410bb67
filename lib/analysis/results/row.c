#include "analysis/results/row.h"

/* One allocation holds the cells, then their names and texts. */
struct xt_row *xt_row_copy(const struct xt_batch *batch, size_t row)
{
	size_t count = batch->column_count, text_size = 0;
	for (size_t column = 0; column < count; column++) {
		struct xt_value value = xt_cell(batch, (int)column, row);
		text_size += strlen(batch->columns[column].name) + 1;
		text_size += value.type == XT_TEXT ? strlen(value.text) + 1 : 0;
	}
	struct xt_row *copy = g_malloc(sizeof *copy + count * sizeof *copy->cells + text_size);
	copy->count = count;
	char *texts = (char *)(copy->cells + count);
	for (size_t column = 0; column < count; column++) {
		struct xt_named_value *cell = &copy->cells[column];
		*cell = (struct xt_named_value){texts, xt_cell(batch, (int)column, row)};
		texts = g_stpcpy(texts, batch->columns[column].name) + 1;
		if (cell->value.type == XT_TEXT) {
			const char *text = cell->value.text;
			cell->value.text = texts;
			texts = g_stpcpy(texts, text) + 1;
		}
	}
	return copy;
}

static struct xt_value value_of(const struct xt_row *row, const char *column)
{
	for (size_t at = 0; row && at < row->count; at++)
		if (strcmp(row->cells[at].name, column) == 0)
			return row->cells[at].value;
	return (struct xt_value){.type = XT_NONE};
}

int64_t xt_row_int(const struct xt_row *row, const char *column)
{
	struct xt_value value = value_of(row, column);
	return value.type == XT_INT || value.type == XT_BOOL ? value.integer : XT_NULL;
}

double xt_row_real(const struct xt_row *row, const char *column)
{
	struct xt_value value = value_of(row, column);
	if (value.type == XT_INT)
		return (double)value.integer;
	return value.type == XT_REAL ? value.real : (double)NAN;
}

const char *xt_row_text(const struct xt_row *row, const char *column)
{
	struct xt_value value = value_of(row, column);
	return value.type == XT_TEXT ? value.text : NULL;
}
