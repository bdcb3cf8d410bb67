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

static void follow_constant(struct xt_stored_column *stored, const int64_t *ints,
			    struct xt_chosen_rows rows, bool are_first)
{
	if (are_first && ints)
		stored->constant = ints[rows.numbers[0]];
	for (size_t at = 0; at < rows.count && xt_known(stored->constant); at++)
		if (!ints || ints[rows.numbers[at]] != stored->constant)
			stored->constant = XT_NULL;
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

/* With a null key SQLite appends, and need not search. */
static sqlite3_stmt *prepare_insert(struct xt_inserter *inserter, size_t rows)
{
	g_autoptr(GString) values = g_string_new(NULL);
	for (size_t row = 0; row < rows; row++) {
		g_string_append(values, row ? ",(NULL" : "(NULL");
		for (size_t column = 0; column < inserter->layout->column_count; column++)
			g_string_append(values, ",?");
		g_string_append_c(values, ')');
	}
	return xt_db_prepare(inserter->db, "INSERT INTO %s VALUES %s", inserter->layout->stored_as,
			     values->str);
}

static void insert_rows(struct xt_inserter *inserter, const struct feed *feeds,
			struct xt_chosen_rows rows)
{
	const struct feed *end = feeds + inserter->layout->column_count;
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

static void index_rows(struct xt_inserter *inserter, struct xt_chosen_rows rows)
{
	struct block *block = &inserter->block;
	for (size_t at = 0; at < rows.count; at++) {
		if (block->last_row - block->first_row + 1 == BLOCK_ROWS) {
			save_block(inserter);
			*block = block_after(block->last_row);
		}
		struct xt_extent extent = xt_row_extent(rows.batch, rows.numbers[at]);
		int64_t id = rows.batch->table == &xt_task_table
				     ? xt_int(rows.batch, XT_TASK_ID, rows.numbers[at])
				     : XT_NULL;
		block->last_row++;
		block->least_ns = xt_least(block->least_ns, extent.first);
		block->greatest_ns = xt_greatest(block->greatest_ns, extent.last);
		block->least_id = xt_least(block->least_id, id);
		block->greatest_id = xt_greatest(block->greatest_id, id);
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
	if (layout->column_count > width)
		finalize_statements(inserter);
	width = layout->column_count;

	g_autofree struct feed *feeds = g_new0(struct feed, width);
	for (size_t at = 0; at < width; at++) {
		feeds[at] = open_feed(inserter, &layout->columns[at], rows);
		follow_constant(&layout->columns[at], feeds[at].ints, rows,
				inserter->block.last_row == 0);
	}
	insert_rows(inserter, feeds, rows);
	index_rows(inserter, rows);
	for (size_t at = 0; at < width; at++)
		g_free(feeds[at].text_ids);
	inserter->changed = true;
	return left_out;
}

void xt_inserter_flush(struct xt_inserter *inserter)
{
	if (inserter->changed) {
		save_block(inserter);
		xt_xpti_layout_save_constants(inserter->db, inserter->layout);
	}
	inserter->changed = false;
	finalize_statements(inserter);
}

void xt_inserter_close(struct xt_inserter *inserter)
{
	xt_xpti_layout_free(inserter->layout);
	g_free(inserter);
}
