#include "stream/spool.h"

#include "stream/builder.h"
#include "stream/reader.h"
#include "stream/writer.h"

struct xt_spool {
	struct xt_error *err;
	struct xt_spill *spill;
	struct xt_writer *writer;
	struct xt_input *input;
	struct xt_reader *reader;
};

struct xt_spool *xt_spool_open(struct xt_error *err)
{
	struct xt_spool *spool = g_new(struct xt_spool, 1);
	*spool = (struct xt_spool){.err = err, .spill = xt_spill_open(err)};
	spool->writer = xt_writer_open_spill(spool->spill, err);
	xt_put_mark(xt_spool_sink(spool), &xt_header_table);
	return spool;
}

struct xt_sink *xt_spool_sink(struct xt_spool *spool)
{
	return xt_writer_sink(spool->writer);
}

static size_t fill_from_spill(struct xt_input *input, char *bytes, size_t room)
{
	return xt_spill_read(input->decoder, input->offset + input->size, bytes, room);
}

static void start_reading(struct xt_spool *spool)
{
	spool->input = xt_input_from_fd(-1, "a spill file", spool->err);
	spool->input->fill = fill_from_spill;
	spool->input->decoder = spool->spill;
	spool->reader = xt_reader_open(spool->input);
	xt_reader_next(spool->reader); /* the header */
}

static void stop_reading(struct xt_spool *spool)
{
	g_clear_pointer(&spool->reader, xt_reader_close);
	g_clear_pointer(&spool->input, xt_input_close);
}

struct xt_batch *xt_spool_next(struct xt_spool *spool)
{
	if (spool->writer) {
		xt_put_mark(xt_spool_sink(spool), &xt_end_table);
		g_clear_pointer(&spool->writer, xt_writer_close);
	}
	if (!spool->reader)
		start_reading(spool);
	struct xt_batch *batch = xt_reader_next(spool->reader);
	if (batch && batch->table != &xt_end_table)
		return batch;
	stop_reading(spool);
	return NULL;
}

void xt_spool_close(struct xt_spool *spool)
{
	if (!spool)
		return;
	stop_reading(spool);
	xt_writer_close(spool->writer);
	xt_spill_close(spool->spill);
	g_free(spool);
}
