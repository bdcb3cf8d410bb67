#include "analysis/span_edges.h"

#include <glib.h>

void xt_span_edges_add(struct xt_span_edges *edges, const int64_t *begins, const int64_t *lengths,
		       size_t count)
{
	if (!edges->begins) {
		edges->begins = xt_key_sorter_open(edges->budget / 2, edges->err);
		edges->ends = xt_key_sorter_open(edges->budget / 2, edges->err);
	}
	g_autofree int64_t *opens = g_new(int64_t, count), *closes = g_new(int64_t, count);
	size_t kept = 0;
	for (size_t at = 0; at < count; at++) {
		if (lengths[at] > 0) {
			opens[kept] = begins[at];
			closes[kept++] = begins[at] + lengths[at];
		}
	}
	xt_key_sorter_add(edges->begins, opens, kept);
	xt_key_sorter_add(edges->ends, closes, kept);
}

void xt_span_edges_clear(struct xt_span_edges *edges)
{
	g_clear_pointer(&edges->begins, xt_key_sorter_close);
	g_clear_pointer(&edges->ends, xt_key_sorter_close);
}
