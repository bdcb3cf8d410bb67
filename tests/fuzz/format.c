/* Fuzzes the reader of the format named in XTOP_FUZZ_FORMAT. */
#include "libfuzzer.h"
#include "reading.h"
#include "stream/audit.h"
#include "stream/names.h"

/* Later stages rely on these without looking. */
static void check(G_GNUC_UNUSED struct xt_sink *sink, struct xt_batch *batch)
{
	g_assert(xt_is_name(batch->type));
	for (size_t at = 0; at < batch->column_count; at++) {
		const struct xt_column *column = &batch->columns[at];
		g_assert(xt_is_column_name(column->name));
		if (batch->table && at < batch->table->column_count)
			g_assert(column->type == batch->table->columns[at].type);
		for (size_t row = 0; row < batch->rows; row++) {
			struct xt_value cell = xt_cell(batch, (int)at, row);
			g_assert(cell.type != XT_TEXT || g_utf8_validate(cell.text, -1, NULL));
		}
	}
	struct xt_warnings doubts = {0};
	xt_audit(&doubts, batch);
	xt_warnings_clear(&doubts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct reading reading = {&(struct xt_sink){check}, getenv("XTOP_FUZZ_FORMAT")};
	read_bytes(&reading, data, size);
	/* Readers take short cuts past what nobody asked for. */
	reading.only = "task.kernel,task.active,sample.count";
	bool accepted = reading.recognized && !xt_failed(&reading.err);
	if (accepted)
		read_bytes(&reading, data, size);

	/* A target that refuses even its samples would find nothing, and seem sound. */
	static size_t runs, successes;
	successes += accepted;
	g_assert(++runs < 2000 || successes);
	return 0;
}
