#include <unistd.h>

#include "base/append.h"
#include "base/text.h"
#include "base/units.h"
#include "csv/cell.h"
#include "csv/csv.h"

/* As in JSON, infinity is left unknown: `inf` would not read back. */
static void append_number(GString *line, struct xt_value value)
{
	if (value.type != XT_REAL || isfinite(value.real))
		xt_append_value(line, value);
}

static void append_text(GString *line, const char *text, bool untyped)
{
	size_t length = strlen(text);
	bool quoted =
		!length || strpbrk(text, ",;\t\"\r\n") || text[0] == ' ' || text[length - 1] == ' ';
	if (quoted)
		g_string_append_c(line, '"');
	if (xt_csv_needs_guard(text, untyped))
		g_string_append_c(line, '\'');
	for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
		g_string_append_c(g_string_append_len(line, text, quote - text + 1), '"');
	g_string_append(line, text);
	if (quoted)
		g_string_append_c(line, '"');
}

/* Spelled once for each entry of the dict, and not for each row. */
static GPtrArray *spell_dict(const struct xt_batch *batch, int index)
{
	const struct xt_column *column = &batch->columns[index];
	const struct xt_table *table = xt_table_named(batch->type);
	bool untyped = table && (size_t)index >= table->column_count && !column->derived;
	GPtrArray *spellings = g_ptr_array_new_with_free_func(g_free);
	for (size_t code = 0; code < column->dict_size; code++) {
		GString *cell = g_string_new(NULL);
		append_text(cell, column->dict[code], untyped);
		g_ptr_array_add(spellings, g_string_free(cell, FALSE));
	}
	return spellings;
}

/* One column of the output. All but the rare types are read straight from their cells. */
struct field {
	int column; /* -1 if every row is unknown */
	const int64_t *ints;
	const int32_t *codes;
	GPtrArray *spellings;
};

static struct field open_field(const struct xt_batch *batch, int index)
{
	const struct xt_column *column = index < 0 ? NULL : &batch->columns[index];
	if (!column || !column->cells)
		return (struct field){-1};
	if (column->type == XT_TEXT)
		return (struct field){index, .codes = column->codes, spell_dict(batch, index)};
	return (struct field){index, column->type == XT_INT ? column->ints : NULL};
}

static void append_field(GString *line, const struct field *field, const struct xt_batch *batch,
			 size_t row)
{
	if (field->ints && xt_known(field->ints[row]))
		xt_append_int(line, field->ints[row]);
	else if (field->codes && field->codes[row] >= 0)
		g_string_append(line, field->spellings->pdata[field->codes[row]]);
	else if (field->column >= 0)
		append_number(line, xt_cell(batch, field->column, row));
}

static void write_line(FILE *out, GString *line, bool to_terminal)
{
	g_autofree char *printable = to_terminal ? xt_printable(line->str, SIZE_MAX) : NULL;
	if (printable)
		g_string_assign(line, printable);
	g_string_append_c(line, '\n');
	fwrite(line->str, 1, line->len, out);
	g_string_truncate(line, 0);
}

void xt_csv_write(FILE *out, const struct xt_layout *layout, const struct xt_batch *batch,
		  bool with_heading)
{
	bool to_terminal = isatty(fileno(out));
	guint count = layout->names->len;
	g_autoptr(GString) line = g_string_new(NULL);
	for (guint at = 0; with_heading && at < count; at++)
		append_text(g_string_append(line, at ? "," : ""), layout->names->pdata[at], false);
	if (with_heading)
		write_line(out, line, to_terminal);

	g_autofree struct field *fields = g_new(struct field, count);
	for (guint at = 0; at < count; at++)
		fields[at] = open_field(batch, layout->columns[at]);
	for (size_t row = 0; row < batch->rows; row++) {
		for (guint at = 0; at < count; at++) {
			if (at)
				xt_append(line, ",", 1);
			append_field(line, &fields[at], batch, row);
		}
		write_line(out, line, to_terminal);
	}
	for (guint at = 0; at < count; at++)
		g_clear_pointer(&fields[at].spellings, g_ptr_array_unref);
}
