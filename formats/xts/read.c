#include "stream/reader.h"
#include "xts/xts.h"

/* A msgpack map, then a text key: no text file begins so. */
static bool recognizes(struct xt_input *input)
{
	if (!xt_input_need(input, 6))
		return false;
	const unsigned char *bytes = (const unsigned char *)input->data;
	if (bytes[0] == 0xde || bytes[0] == 0xdf)
		return bytes[1] == 0;
	return bytes[0] >> 4 == 0x8 && bytes[1] >> 5 == 0x5;
}

static void read_stream(struct xt_source *source)
{
	struct xt_reader *reader = xt_reader_open(source->input);
	for (struct xt_batch *batch; (batch = xt_reader_next(reader));) {
		if (batch->table == &xt_header_table && batch->profile > 0)
			xt_source_next_profile(source);
		else if (batch->table != &xt_header_table && batch->table != &xt_end_table)
			xt_put(source->sink, batch);
	}
	xt_reader_close(reader);
}

const struct xt_format xt_xts_format = {"stream", recognizes, read_stream};
