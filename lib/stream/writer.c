#include "stream/writer.h"

#include <msgpack.h>

#include "base/backlog.h"
#include "base/io.h"
#include "base/simd.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "packed columns are copied as they lie");

enum { FLUSH_BYTES = 64 << 10 };

struct xt_writer {
	struct xt_sink sink; /* first, so that the sink is the writer */
	int fd;
	struct xt_spill *spill;	    /* in place of fd */
	struct xt_backlog *backlog; /* in front of fd; may be NULL */
	const char *name;
	struct xt_error *err;
	bool split_rows, broken;
	GString *pending;
	msgpack_packer packer;
};

static void check(struct xt_writer *writer, bool written)
{
	if (!written && !writer->broken)
		xt_fail_errno(writer->err, "cannot write to %s", writer->name);
	writer->broken |= !written;
}

static void write_out(struct xt_writer *writer, const char *bytes, size_t size)
{
	if (writer->spill)
		xt_spill_write(writer->spill, bytes, size);
	else if (!writer->broken)
		check(writer, writer->backlog ? xt_backlog_write(writer->backlog, bytes, size)
					      : xt_write_all(writer->fd, bytes, size));
}

void xt_writer_flush(struct xt_writer *writer)
{
	write_out(writer, writer->pending->str, writer->pending->len);
	g_string_truncate(writer->pending, 0);
}

static int append(void *pending, const char *bytes, size_t size)
{
	g_string_append_len(pending, bytes, (gssize)size);
	return 0;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
	msgpack_pack_str_with_body(packer, text, strlen(text));
}

static void pack_value(msgpack_packer *packer, struct xt_value value)
{
	if (value.type == XT_INT)
		msgpack_pack_int64(packer, value.integer);
	else if (value.type == XT_TEXT)
		pack_text(packer, value.text);
	else if (value.type == XT_REAL)
		msgpack_pack_double(packer, value.real);
	else if (value.type == XT_BOOL)
		(value.integer ? msgpack_pack_true : msgpack_pack_false)(packer);
	else
		msgpack_pack_nil(packer);
}

static void pack_bin(msgpack_packer *packer, const char *form, const void *bytes, size_t size)
{
	pack_text(packer, form);
	msgpack_pack_bin_with_body(packer, bytes, size);
}

/* False if one does not fit. */
XT_VECTORIZED static bool narrow_ints(int32_t *narrow, const int64_t *ints, size_t rows)
{
	int64_t misfits = 0;
	for (size_t row = 0; row < rows; row++) {
		int64_t value = ints[row];
		misfits |= xt_known(value) & ((value <= INT32_MIN) | (value > INT32_MAX));
		narrow[row] = (int32_t)(xt_known(value) ? value : INT32_MIN);
	}
	return !misfits;
}

static void pack_ints(msgpack_packer *packer, const int64_t *ints, size_t rows)
{
	g_autofree int32_t *narrow = g_new(int32_t, rows);
	if (narrow_ints(narrow, ints, rows))
		pack_bin(packer, "i32", narrow, rows * sizeof *narrow);
	else
		pack_bin(packer, "i64", ints, rows * sizeof *ints);
}

static bool is_constant(const struct xt_column *column, size_t rows)
{
	size_t width = column->type == XT_TEXT ? sizeof(int32_t) : sizeof(int64_t);
	const char *cells = column->cells;
	return !cells || memcmp(cells, cells + width, (rows - 1) * width) == 0;
}

static void pack_column(msgpack_packer *packer, const struct xt_batch *batch, size_t index,
			size_t first, size_t rows)
{
	const struct xt_column *column = &batch->columns[index];
	if (rows == 0) {
		msgpack_pack_nil(packer);
	} else if (is_constant(column, rows)) {
		pack_value(packer, xt_cell(batch, (int)index, first));
	} else if (column->type == XT_BOOL) {
		msgpack_pack_array(packer, rows);
		for (size_t row = 0; row < rows; row++)
			pack_value(packer, xt_cell(batch, (int)index, row));
	} else if (column->type == XT_TEXT) {
		msgpack_pack_map(packer, 2);
		pack_text(packer, "dict");
		msgpack_pack_array(packer, column->dict_size);
		for (size_t code = 0; code < column->dict_size; code++)
			pack_text(packer, column->dict[code]);
		pack_bin(packer, "i32", column->codes, rows * sizeof(int32_t));
	} else {
		msgpack_pack_map(packer, 1);
		if (column->type == XT_REAL)
			pack_bin(packer, "f64", column->reals, rows * sizeof(double));
		else
			pack_ints(packer, column->ints, rows);
	}
}

/* An empty column is worth its name only where the reader has no schema to learn it from. */
static bool is_sent(const struct xt_batch *batch, size_t column, bool in_schema)
{
	bool implied = in_schema && column < batch->table->column_count;
	return !batch->columns[column].derived && (batch->columns[column].cells || !implied);
}

static void pack_batch(struct xt_writer *writer, const struct xt_batch *batch, size_t first,
		       size_t rows)
{
	msgpack_packer *packer = &writer->packer;
	bool in_schema = batch->table && batch->table == xt_table_named(batch->type);
	size_t keys = rows == 1 ? 1 : 2, start = writer->pending->len;
	for (size_t column = 0; column < batch->column_count; column++)
		keys += is_sent(batch, column, in_schema);
	msgpack_pack_map(packer, keys);
	pack_text(packer, "type");
	pack_text(packer, batch->type);
	if (rows != 1) {
		pack_text(packer, "rows");
		msgpack_pack_uint64(packer, rows);
	}
	for (size_t column = 0; column < batch->column_count; column++) {
		if (!is_sent(batch, column, in_schema))
			continue;
		pack_text(packer, batch->columns[column].name);
		pack_column(packer, batch, column, first, rows);
	}
	if (writer->pending->len - start > XT_LARGEST_BATCH) {
		xt_fail(writer->err, "a row of '%s' is too large: a batch holds 16 MiB at most",
			batch->type);
		g_string_truncate(writer->pending, start);
	}
	if (writer->pending->len >= FLUSH_BYTES)
		xt_writer_flush(writer);
}

static void put(struct xt_sink *sink, struct xt_batch *batch)
{
	struct xt_writer *writer = (struct xt_writer *)sink;
	if (!xt_batch_matters(batch) || (xt_failed(writer->err) && batch->table != &xt_abort_table))
		return;
	if (writer->split_rows) {
		for (size_t row = 0; row < batch->rows; row++)
			pack_batch(writer, batch, row, 1);
	} else if (!batch->encoded) {
		pack_batch(writer, batch, 0, batch->rows);
	} else if (writer->pending->len + batch->encoded_size < FLUSH_BYTES) {
		append(writer->pending, batch->encoded, batch->encoded_size);
	} else {
		xt_writer_flush(writer);
		write_out(writer, batch->encoded, batch->encoded_size);
	}
}

struct xt_writer *xt_writer_open(int fd, const char *name, struct xt_error *err)
{
	struct xt_writer *writer = g_new(struct xt_writer, 1);
	*writer = (struct xt_writer){
		.sink = {put}, .fd = fd, .name = name, .err = err, .pending = g_string_new(NULL)};
	msgpack_packer_init(&writer->packer, writer->pending, append);
	xt_widen_pipe(fd);
	return writer;
}

struct xt_writer *xt_writer_open_spill(struct xt_spill *spill, struct xt_error *err)
{
	struct xt_writer *writer = xt_writer_open(-1, NULL, err);
	writer->spill = spill;
	return writer;
}

struct xt_sink *xt_writer_sink(struct xt_writer *writer)
{
	return &writer->sink;
}

void xt_writer_split_rows(struct xt_writer *writer)
{
	writer->split_rows = true;
}

void xt_writer_run_ahead(struct xt_writer *writer)
{
	writer->backlog = xt_backlog_open(writer->fd);
}

void xt_writer_close(struct xt_writer *writer)
{
	if (!writer)
		return;
	xt_writer_flush(writer);
	check(writer, xt_backlog_close(writer->backlog));
	g_string_free(writer->pending, TRUE);
	g_free(writer);
}
