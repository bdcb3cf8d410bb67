#include "stream/spool.h"

#include <unistd.h>

#include "base/spill.h"
#include "stream/builder.h"
#include "stream/reader.h"
#include "stream/writer.h"

struct xt_spool {
	struct xt_error *err;
	int fd;
	char *name;
	struct xt_writer *writer;
	struct xt_input *input;
	struct xt_reader *reader;
};

struct xt_spool *xt_spool_open(struct xt_error *err)
{
	struct xt_spool *spool = g_new(struct xt_spool, 1);
	*spool = (struct xt_spool){
		.err = err,
		.fd = xt_spill_fd(err),
		.name = g_strdup_printf("a spill file in '%s' (see TMPDIR)", g_get_tmp_dir())};
	spool->writer = xt_writer_open(spool->fd, spool->name, err);
	xt_put_mark(xt_spool_sink(spool), &xt_header_table);
	return spool;
}

struct xt_sink *xt_spool_sink(struct xt_spool *spool)
{
	return xt_writer_sink(spool->writer);
}

static void stop_reading(struct xt_spool *spool)
{
	g_clear_pointer(&spool->reader, xt_reader_close);
	if (spool->input)
		spool->input->fd = -1; /* It stays open for the next pass. */
	g_clear_pointer(&spool->input, xt_input_close);
}

struct xt_batch *xt_spool_next(struct xt_spool *spool)
{
	if (spool->writer) {
		xt_put_mark(xt_spool_sink(spool), &xt_end_table);
		g_clear_pointer(&spool->writer, xt_writer_close);
	}
	if (!spool->reader) {
		lseek(spool->fd, 0, SEEK_SET);
		spool->input = xt_input_from_fd(spool->fd, spool->name, spool->err);
		spool->reader = xt_reader_open(spool->input);
		xt_reader_next(spool->reader); /* the header */
	}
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
	if (spool->fd >= 0)
		close(spool->fd);
	g_free(spool->name);
	g_free(spool);
}
