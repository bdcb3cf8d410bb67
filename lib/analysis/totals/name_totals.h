/* A running total for each name, in bounded memory however many names there are. A total is
 * a struct of the caller's, and starts as zero bytes. */
#pragma once
#include <stddef.h>

#include "base/error.h"

/* Adds a part that was spilled earlier to the total. */
typedef void xt_name_totals_merge(void *total, const void *part);

struct xt_name_totals;

struct xt_name_totals *xt_name_totals_open(size_t total_size, xt_name_totals_merge *merge,
					   size_t budget, struct xt_error *err);
/* The total to add to. It lasts until the next call. */
void *xt_name_totals_at(struct xt_name_totals *totals, const char *name);
/* The first call ends the adding. Fills *total and returns its name, which lasts until the next
 * call, in strcmp order. NULL at the end or on failure. */
const char *xt_name_totals_next(struct xt_name_totals *totals, void *total);
void xt_name_totals_close(struct xt_name_totals *totals); /* Accepts NULL. */
