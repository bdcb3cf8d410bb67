#include "analysis/task/stored_totals.h"

const struct xt_table xt_stored_kernel_table =
	XT_RESULT_TABLE("stored_kernel", XT_STORED_KERNEL_COLUMNS);
const struct xt_table xt_stored_cache_table =
	XT_RESULT_TABLE("stored_cache", XT_STORED_CACHE_COLUMNS);

/* Hits without their misses would pass for a perfect rate. */
static bool add_pair(struct xt_cache_sum *sum, int64_t hits, int64_t misses)
{
	if (hits < 0 || misses < 0)
		return false;
	*sum = (struct xt_cache_sum){xt_plus(sum->hits, hits), xt_plus(sum->misses, misses)};
	return true;
}

int xt_cache_sums_add(struct xt_cache_sum sums[XT_SUMMED_CACHE_LEVELS],
		      const struct xt_batch *samples, size_t row)
{
	int64_t level = xt_int(samples, XT_CACHE_LEVEL, row);
	if (level < 1 || level > XT_SUMMED_CACHE_LEVELS)
		return -1;
	bool reads = add_pair(&sums[level - 1], xt_int(samples, XT_CACHE_READ_HITS, row),
			      xt_int(samples, XT_CACHE_READ_MISSES, row));
	bool writes = add_pair(&sums[level - 1], xt_int(samples, XT_CACHE_WRITE_HITS, row),
			       xt_int(samples, XT_CACHE_WRITE_MISSES, row));
	return reads || writes ? (int)level - 1 : -1;
}
