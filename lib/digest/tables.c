#include "digest/tables.h"

const char *const xt_figure_names[XT_FIGURES] = {
	[XT_FIGURE_COMMUNICATION] = "exposed_communication",
	[XT_FIGURE_ELAPSED] = "elapsed",
	[XT_FIGURE_IDLE] = "idle",
	[XT_FIGURE_KERNEL] = "kernel",
};

const struct xt_table xt_digest_table = XT_RESULT_TABLE("digest", XT_DIGEST_COLUMNS);
const struct xt_table xt_cost_table = XT_RESULT_TABLE("digest_cost", XT_COST_COLUMNS);
const struct xt_table xt_collective_table =
	XT_RESULT_TABLE("digest_collective", XT_COLLECTIVE_COLUMNS);

void xt_put_renamed(struct xt_sink *sink, const struct xt_batch *batch, const char *type)
{
	struct xt_builder *rows = xt_builder_open_named(type, sink);
	for (size_t column = 0; column < batch->column_count; column++)
		xt_batch_column(rows->batch, batch->columns[column].name);
	for (size_t row = 0; row < batch->rows; row++) {
		xt_set_row(rows, batch, row);
		xt_end_row(rows);
	}
	xt_builder_close(rows);
}
