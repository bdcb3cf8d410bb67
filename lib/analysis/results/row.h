/* One row of a result, copied out of its batch, and read by column name. A row that is NULL, or
 * that lacks the column, reads as unknown. */
#pragma once
#include "stream/batch.h"

struct xt_row {
	size_t count;
	struct xt_named_value {
		const char *name;
		struct xt_value value; /* Text ends with a zero byte. */
	} cells[];
};

/* Free with g_free. */
struct xt_row *xt_row_copy(const struct xt_batch *batch, size_t row);

int64_t xt_row_int(const struct xt_row *row, const char *column);
/* Also for a column of integers. */
double xt_row_real(const struct xt_row *row, const char *column);
const char *xt_row_text(const struct xt_row *row, const char *column);
