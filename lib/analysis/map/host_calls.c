#include "analysis/map/host_calls.h"

#include "stream/span.h"

#define CALL_COLUMNS(X)                    \
	X(CALL_NAME, name, XT_TEXT)        \
	X(CALL_COUNT, count, XT_INT)       \
	X(CALL_TOTAL_NS, total_ns, XT_INT) \
	X(CALL_AVG_NS, avg_ns, XT_REAL)    \
	X(CALL_MAX_NS, max_ns, XT_INT)
enum { CALL_COLUMNS(XT_COLUMN_INDEX) };
const struct xt_table xt_host_call_table = XT_RESULT_TABLE("host_call", CALL_COLUMNS);

enum { COSTLIEST = 10 };

struct calls {
	xt_wide total_ns;
	int64_t count, max_ns;
};

struct named_calls {
	struct calls calls;
	char *name;
};

static void merge_calls(void *into, const void *from)
{
	struct calls *total = into;
	const struct calls *part = from;
	total->total_ns += part->total_ns;
	total->count += part->count;
	total->max_ns = MAX(total->max_ns, part->max_ns);
}

struct xt_name_totals *xt_host_calls_open(size_t budget, struct xt_error *err)
{
	return xt_name_totals_open(sizeof(struct calls), merge_calls, budget, err);
}

void xt_host_calls_add(struct xt_name_totals *calls, const struct xt_batch *spans)
{
	for (size_t row = 0; row < spans->rows; row++) {
		enum xt_role role = xt_span_role(spans, row);
		if ((role != XT_ROLE_API && role != XT_ROLE_WAIT) ||
		    xt_known(xt_int(spans, XT_SPAN_DEVICE, row)))
			continue;
		const char *name = xt_text(spans, XT_SPAN_NAME, row);
		int64_t length = xt_length(xt_int(spans, XT_SPAN_BEGIN_NS, row),
					   xt_int(spans, XT_SPAN_END_NS, row));
		if (name && xt_known(length))
			merge_calls(xt_name_totals_at(calls, name),
				    &(struct calls){length, 1, length});
	}
}

/* Fills the list, whose last place is for the one that drops out. Returns its length. */
static size_t find_costliest(struct xt_name_totals *totals, struct named_calls list[COSTLIEST + 1])
{
	size_t count = 0;
	struct calls calls;
	for (const char *name; (name = xt_name_totals_next(totals, &calls));) {
		size_t place = count;
		for (; place && list[place - 1].calls.total_ns < calls.total_ns; place--)
			list[place] = list[place - 1];
		list[place] = (struct named_calls){calls, g_strdup(name)};
		if (count == COSTLIEST)
			g_free(list[count].name);
		else
			count++;
	}
	return count;
}

void xt_host_calls_put(struct xt_name_totals *calls, const struct xt_outlet *outlet)
{
	struct named_calls list[COSTLIEST + 1];
	struct xt_builder *rows = xt_builder_open(&xt_host_call_table, outlet->sink);
	for (size_t at = 0, count = find_costliest(calls, list); at < count; at++) {
		g_autofree char *name = list[at].name;
		const struct calls *sum = &list[at].calls;
		xt_set_text(rows, CALL_NAME, name);
		xt_set_int(rows, CALL_COUNT, sum->count);
		xt_set_int(rows, CALL_TOTAL_NS, xt_checked(outlet, sum->total_ns));
		xt_set_real(rows, CALL_AVG_NS, xt_ratio(sum->total_ns, sum->count));
		xt_set_int(rows, CALL_MAX_NS, sum->max_ns);
		xt_end_row(rows);
	}
	xt_builder_close(rows);
}
