/* Rows arrive as the arguments of an aggregate function. SQLite then stays in its own loop,
 * which takes a third less time than a step and a call for each column. */
#include "xpti/scan.h"

enum { RECENT_TEXTS = 1024 };

/* A shared text's code in the batch that is being made. */
struct recent_text {
	int64_t id;
	int32_t code;
	uint32_t batch_number;
};

/* One stored column, and where it goes. */
struct target {
	const struct xt_stored_column *stored;
	int column; /* in the schema, or -1 */
	bool holds_ints;
	struct recent_text *recent; /* if it holds the schema's text */
};

struct xt_scan {
	struct xt_db *db;
	struct xt_shared_texts *texts;
	struct xt_builder *builder;
	sqlite3_stmt *query;
	bool takes_every_row;
	int64_t rows;
	uint32_t batch_number;
	size_t fetched_count, count; /* The constant columns follow those that are fetched. */
	struct target targets[XT_XPTI_MOST_COLUMNS];
};

static void set_value(struct xt_scan *scan, const struct target *target, struct xt_value value)
{
	struct xt_batch *batch = scan->builder->batch;
	if (target->column < 0 ? !xt_set_named(scan->builder, target->stored->name, value)
			       : !xt_batch_set(batch, (size_t)target->column, batch->rows, value))
		xt_db_fail_damaged(scan->db, "a value is not of its column's type");
}

static void set_shared_text(struct xt_scan *scan, const struct target *target, int64_t id)
{
	struct xt_batch *batch = scan->builder->batch;
	struct recent_text *recent =
		target->recent ? &target->recent[(uint64_t)id % RECENT_TEXTS] : NULL;
	if (recent && recent->id == id && recent->batch_number == scan->batch_number) {
		batch->columns[target->column].codes[batch->rows] = recent->code;
		return;
	}
	const char *text = xt_shared_text(scan->texts, id);
	if (!text)
		return;
	set_value(scan, target, (struct xt_value){XT_TEXT, .text = text, .length = strlen(text)});
	if (recent)
		*recent = (struct recent_text){id,
					       xt_code(batch, (size_t)target->column, batch->rows),
					       scan->batch_number};
}

static void set_integer(struct xt_scan *scan, const struct target *target, int64_t integer)
{
	if (target->holds_ints)
		xt_set_int(scan->builder, (size_t)target->column, integer);
	else if (target->stored->shares_text)
		set_shared_text(scan, target, integer);
	else
		set_value(scan, target, (struct xt_value){XT_INT, .integer = integer});
}

static struct xt_value other_value(sqlite3_value *cell, int type)
{
	if (type == SQLITE_FLOAT)
		return (struct xt_value){XT_REAL, .real = sqlite3_value_double(cell)};
	const char *text = (const char *)sqlite3_value_text(cell);
	if (type == SQLITE_BLOB)
		return (struct xt_value){XT_BOOL, .integer = g_strcmp0(text, "true") == 0};
	return (struct xt_value){text ? XT_TEXT : XT_NONE, .text = text,
				 .length = (size_t)sqlite3_value_bytes(cell)};
}

static void take_row(sqlite3_context *context, int count, sqlite3_value **cells)
{
	struct xt_scan *scan = sqlite3_user_data(context);
	for (int at = 0; at < count; at++) {
		const struct target *target = &scan->targets[at];
		int type = sqlite3_value_type(cells[at]);
		if (type == SQLITE_INTEGER)
			set_integer(scan, target, sqlite3_value_int64(cells[at]));
		else if (type != SQLITE_NULL || target->column < 0)
			set_value(scan, target, other_value(cells[at], type));
	}
	for (size_t at = scan->fetched_count; at < scan->count; at++)
		set_integer(scan, &scan->targets[at], scan->targets[at].stored->constant);
	scan->rows++;
	xt_end_row(scan->builder);
	scan->batch_number += scan->builder->batch->rows == 0;
}

static void end_rows(G_GNUC_UNUSED sqlite3_context *context)
{
}

/* A column outside the schema is wanted only with the whole table. */
static bool is_needed(const struct xt_source *source, const struct xt_table *table, int column)
{
	return !table ||
	       xt_source_needs(source, table, column < 0 ? table->column_count : (size_t)column);
}

static void add_target(struct xt_scan *scan, const struct xt_source *source,
		       const struct xt_table *table, const struct xt_stored_column *stored)
{
	int column = table ? xt_table_column(table, stored->name) : -1;
	enum xt_type type = column < 0 ? XT_NONE : table->columns[column].type;
	if (is_needed(source, table, column))
		scan->targets[scan->count++] = (struct target){
			stored, column, type == XT_INT && !stored->shares_text,
			type == XT_TEXT ? g_new0(struct recent_text, RECENT_TEXTS) : NULL};
}

/* Columns outside the schema are always fetched, which keeps them in their order. */
static bool is_filled_in(const struct xt_table *table, const struct xt_stored_column *stored)
{
	return xt_known(stored->constant) && table && xt_table_column(table, stored->name) >= 0;
}

struct xt_scan *xt_scan_open(struct xt_source *source, struct xt_shared_texts *texts,
			     const struct xt_xpti_layout *layout, const char *condition)
{
	struct xt_scan *scan = g_new(struct xt_scan, 1);
	*scan = (struct xt_scan){texts->db, texts, xt_source_rows_named(source, layout->name),
				 .takes_every_row = !condition, .batch_number = 1};
	for (int filled = false; filled <= true; filled++) {
		scan->fetched_count = scan->count;
		for (size_t at = 0; at < layout->column_count; at++)
			if (is_filled_in(layout->table, &layout->columns[at]) == filled)
				add_target(scan, source, layout->table, &layout->columns[at]);
	}
	g_autoptr(GString) columns = g_string_new(NULL);
	for (size_t at = 0; at < scan->fetched_count; at++)
		xt_sql_append(columns, "%s\"%w\"", at ? ", " : "",
			      scan->targets[at].stored->stored_as);
	xt_db_check(scan->db, sqlite3_create_function(scan->db->handle, "take_row", -1,
						      SQLITE_UTF8 | SQLITE_DIRECTONLY, scan, NULL,
						      take_row, end_rows));
	scan->query = xt_db_prepare(
		scan->db, "SELECT take_row(%s) FROM \"%w\" WHERE _row BETWEEN ? AND ? AND (%s)",
		columns->str, layout->stored_as, condition ? condition : "1");
	return scan;
}

void xt_scan_rows(struct xt_scan *scan, int64_t first_row, int64_t last_row)
{
	scan->rows = 0;
	xt_db_bind_int(scan->query, 1, first_row);
	xt_db_bind_int(scan->query, 2, last_row);
	while (xt_db_step(scan->db, scan->query))
		continue;
	if (scan->takes_every_row && scan->rows - 1 != xt_minus(last_row, first_row))
		xt_db_fail_damaged(scan->db, "rows that its index lists are missing");
}

void xt_scan_close(struct xt_scan *scan)
{
	if (scan->builder)
		xt_builder_flush(scan->builder);
	for (size_t at = 0; at < scan->count; at++)
		g_free(scan->targets[at].recent);
	sqlite3_finalize(scan->query);
	sqlite3_reset(scan->texts->statement);
	g_free(scan);
}
