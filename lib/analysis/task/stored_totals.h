/* Sums over a whole profile, which explaining one task needs. A format with an index keeps them,
 * and sends them as these two tables when it leaves out rows that they cover. Rows add up. */
#pragma once
#include "stream/batch.h"

#define XT_STORED_KERNEL_COLUMNS(X)                 \
	X(XT_STORED_KERNEL_KERNEL, kernel, XT_TEXT) \
	X(XT_STORED_KERNEL_COUNT, count, XT_INT)    \
	X(XT_STORED_KERNEL_ACTIVE_NS, active_ns, XT_INT)
enum { XT_STORED_KERNEL_COLUMNS(XT_COLUMN_INDEX) };

#define XT_STORED_CACHE_COLUMNS(X)              \
	X(XT_STORED_CACHE_LEVEL, level, XT_INT) \
	X(XT_STORED_CACHE_HITS, hits, XT_INT)   \
	X(XT_STORED_CACHE_MISSES, misses, XT_INT)
enum { XT_STORED_CACHE_COLUMNS(XT_COLUMN_INDEX) };

extern const struct xt_table xt_stored_kernel_table, xt_stored_cache_table;

enum { XT_SUMMED_CACHE_LEVELS = 3 };

/* Each starts as {0}. A sum that overflows stays null. */
struct xt_kernel_sum {
	int64_t count, active_ns;
};

struct xt_cache_sum {
	int64_t hits, misses;
};

/* Ignores tasks without a device span. */
static inline void xt_kernel_sum_add(struct xt_kernel_sum *sum, int64_t count, int64_t active_ns)
{
	if (xt_known(active_ns))
		*sum = (struct xt_kernel_sum){xt_plus(sum->count, count),
					      xt_plus(sum->active_ns, active_ns)};
}

/* Adds a row of `cache` to the sum for its level, L1 first. Returns that sum's index, or -1 if
 * the row has another level or no counts. */
int xt_cache_sums_add(struct xt_cache_sum sums[XT_SUMMED_CACHE_LEVELS],
		      const struct xt_batch *samples, size_t row);
