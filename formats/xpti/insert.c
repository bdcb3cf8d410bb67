#include "xpti/insert.h"

#include "stream/window.h"

enum { BLOCK_ROWS = 4096, STATEMENT_ROWS = 64 };

struct block {
	int64_t first_row, last_row, least_ns, greatest_ns, least_id, greatest_id;
};

struct xt_inserter {
	struct xt_db *db;
	struct xt_shared_texts *texts;
	struct xt_xpti_layout *layout;
	sqlite3_stmt *insert_one, *insert_many, *save_block;
	struct block block; /* the last, which is still filling */
	bool changed;
};

/* What one stored column takes from a batch. */
struct feed {
	int column;	     /* in the batch; -1 if it has no values */
	const int64_t *ints; /* where not null, these are what is stored */
	int64_t *text_ids;
};

static struct block block_after(int64_t last_row)
{
	return (struct block){last_row + 1, last_row, XT_NULL, XT_NULL, XT_NULL, XT_NULL};
}

struct xt_inserter *xt_inserter_open(struct xt_shared_texts *texts, const char *name, guint number)
{
	struct xt_inserter *inserter = g_new(struct xt_inserter, 1);
	*inserter = (struct xt_inserter){texts->db, texts,
					 xt_xpti_layout_create(texts->db, name, number),
					 .block = block_after(0)};
	return inserter;
}

static int64_t *share_texts(struct xt_inserter *inserter, struct xt_chosen_rows rows,
			    const struct xt_column *column)
{
	bool is_args = strcmp(column->name, "args") == 0;
	int64_t *ids = g_new(int64_t, rows.batch->rows);
	g_autofree int64_t *id_of_code = g_new0(int64_t, column->dict_size);
	for (size_t at = 0; at < rows.count; at++) {
		int32_t code = column->codes[rows.numbers[at]];
		if (code >= 0 && !id_of_code[code]) {
			int64_t id = xt_share_text(inserter->texts, column->dict[code], is_args);
			id_of_code[code] = id ? id : XT_NULL;
		}
		ids[rows.numbers[at]] = code < 0 ? XT_NULL : id_of_code[code];
	}
	return ids;
}

static struct feed open_feed(struct xt_inserter *inserter, const struct xt_stored_column *stored,
			     struct xt_chosen_rows rows)
{
	struct feed feed = {xt_batch_find(rows.batch, stored->name)};
	if (feed.column < 0 || !rows.batch->columns[feed.column].cells)
		return (struct feed){-1};
	const struct xt_column *column = &rows.batch->columns[feed.column];
	if (stored->shares_text)
		feed.ints = feed.text_ids = share_texts(inserter, rows, column);
	else if (column->type == XT_INT)
		feed.ints = column->ints;
	return feed;
}

/* `first` is the first row's value while each has been `step` more than the last, then null. */
static void follow_pattern(int64_t *first, int64_t step, const int64_t *ints,
			   struct xt_chosen_rows rows, int64_t rows_before)
{
	if (rows_before == 0 && ints)
		*first = ints[rows.numbers[0]];
	int64_t expected = ints ? xt_plus(*first, step * rows_before) : XT_NULL;
	size_t at = 0;
	for (; at < rows.count && xt_known(expected) && ints[rows.numbers[at]] == expected; at++)
		expected = xt_plus(expected, step);
	if (at < rows.count)
		*first = XT_NULL;
}

static void bind_value(sqlite3_stmt *statement, int parameter, struct xt_value value)
{
	const char *truth = value.type == XT_BOOL && value.integer ? "true" : "false";
	if (value.type == XT_TEXT)
		sqlite3_bind_text(statement, parameter, value.text, (int)value.length,
				  SQLITE_STATIC);
	else if (value.type == XT_REAL)
		sqlite3_bind_double(statement, parameter, value.real);
	else if (value.type == XT_BOOL)
		sqlite3_bind_blob(statement, parameter, truth, (int)strlen(truth), SQLITE_STATIC);
	else
		sqlite3_bind_null(statement, parameter);
}

/* With a null key SQLite appends, and need not search; OR FAIL spares it a journal for each
 * statement. A column that has been constant so far is spelled out, and not bound. */
static sqlite3_stmt *prepare_insert(struct xt_inserter *inserter, size_t rows)
{
	const struct xt_xpti_layout *layout = inserter->layout;
	g_autoptr(GString) values = g_string_new(NULL);
	for (size_t row = 0; row < rows; row++) {
		g_string_append(values, row ? ",(NULL" : "(NULL");
		for (size_t at = 0; at < layout->column_count; at++) {
			int64_t constant = layout->columns[at].constant;
			xt_sql_append(values, xt_known(constant) ? ",%lld" : ",?",
				      (long long)constant);
		}
		g_string_append_c(values, ')');
	}
	return xt_db_prepare(inserter->db, "INSERT OR FAIL INTO %s VALUES %s", layout->stored_as,
			     values->str);
}

static void insert_rows(struct xt_inserter *inserter, const struct feed *feeds,
			const struct feed *end, struct xt_chosen_rows rows)
{
	for (size_t at = 0; at < rows.count && !xt_failed(inserter->db->err);) {
		size_t count = rows.count - at >= STATEMENT_ROWS ? STATEMENT_ROWS : 1;
		sqlite3_stmt **insert = count > 1 ? &inserter->insert_many : &inserter->insert_one;
		if (!*insert)
			*insert = prepare_insert(inserter, count);
		for (int parameter = 1; count--; at++) {
			size_t row = rows.numbers[at];
			for (const struct feed *feed = feeds; feed < end; feed++, parameter++) {
				if (feed->ints && xt_known(feed->ints[row]))
					sqlite3_bind_int64(*insert, parameter, feed->ints[row]);
				else
					bind_value(*insert, parameter,
						   xt_cell(rows.batch, feed->column, row));
			}
		}
		xt_db_step(inserter->db, *insert);
	}
}

static void save_block(struct xt_inserter *inserter)
{
	const struct block *block = &inserter->block;
	if (!inserter->save_block)
		inserter->save_block = xt_db_prepare(
			inserter->db, "REPLACE INTO xpti_blocks VALUES (%Q, ?, ?, ?, ?, ?, ?)",
			inserter->layout->name);
	xt_db_run_with(inserter->db, inserter->save_block,
		       (int64_t[]){block->first_row, block->last_row, block->least_ns,
				   block->greatest_ns, block->least_id, block->greatest_id},
		       6);
}

static void widen_range(int64_t *least, int64_t *greatest, const int64_t *values,
			struct xt_chosen_rows rows)
{
	int64_t low = *least, high = *greatest;
	for (size_t at = 0; values && at < rows.count; at++) {
		low = xt_least(low, values[rows.numbers[at]]);
		high = xt_greatest(high, values[rows.numbers[at]]);
	}
	*least = low;
	*greatest = high;
}

static void add_to_block(struct block *block, struct xt_chosen_rows rows)
{
	const struct xt_column *columns = rows.batch->columns;
	struct xt_time_columns times = xt_time_columns(rows.batch->table);
	for (size_t at = 0; at < times.count; at++)
		widen_range(&block->least_ns, &block->greatest_ns, columns[times.at[at]].ints,
			    rows);
	if (rows.batch->table == &xt_task_table)
		widen_range(&block->least_id, &block->greatest_id, columns[XT_TASK_ID].ints, rows);
	block->last_row += (int64_t)rows.count;
}

static void index_rows(struct xt_inserter *inserter, struct xt_chosen_rows rows)
{
	struct block *block = &inserter->block;
	for (size_t done = 0, part; done < rows.count; done += part) {
		if (block->last_row - block->first_row + 1 == BLOCK_ROWS) {
			save_block(inserter);
			*block = block_after(block->last_row);
		}
		part = MIN(rows.count - done,
			   (size_t)(block->first_row + BLOCK_ROWS - 1 - block->last_row));
		add_to_block(block, (struct xt_chosen_rows){rows.batch, rows.numbers + done, part});
	}
}

static void finalize_statements(struct xt_inserter *inserter)
{
	g_clear_pointer(&inserter->insert_one, sqlite3_finalize);
	g_clear_pointer(&inserter->insert_many, sqlite3_finalize);
	g_clear_pointer(&inserter->save_block, sqlite3_finalize);
}

int64_t xt_insert(struct xt_inserter *inserter, struct xt_chosen_rows rows)
{
	struct xt_xpti_layout *layout = inserter->layout;
	size_t width = layout->column_count;
	int64_t left_out = xt_xpti_layout_widen(inserter->db, layout, rows.batch);
	bool has_new_shape = layout->column_count > width;

	g_autofree struct feed *feeds = g_new0(struct feed, layout->column_count + 1);
	struct feed *end = feeds; /* of those that vary */
	for (size_t at = 0; at < layout->column_count; at++) {
		struct xt_stored_column *stored = &layout->columns[at];
		int64_t constant = stored->constant;
		*end = open_feed(inserter, stored, rows);
		follow_pattern(&stored->constant, 0, end->ints, rows, inserter->block.last_row);
		follow_pattern(&stored->counts_from, 1, end->ints, rows, inserter->block.last_row);
		has_new_shape |= stored->constant != constant;
		if (xt_known(stored->constant))
			g_free(end->text_ids);
		else
			end++;
	}
	if (has_new_shape)
		finalize_statements(inserter);
	insert_rows(inserter, feeds, end, rows);
	index_rows(inserter, rows);
	for (struct feed *feed = feeds; feed < end; feed++)
		g_free(feed->text_ids);
	inserter->changed = true;
	return left_out;
}

void xt_inserter_flush(struct xt_inserter *inserter)
{
	if (inserter->changed) {
		save_block(inserter);
		xt_xpti_layout_save_patterns(inserter->db, inserter->layout);
	}
	inserter->changed = false;
	finalize_statements(inserter);
}

void xt_inserter_close(struct xt_inserter *inserter)
{
	xt_xpti_layout_free(inserter->layout);
	g_free(inserter);
}
