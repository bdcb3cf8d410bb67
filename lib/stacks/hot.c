#include "stacks/hot.h"

#include "base/sort.h"
#include "base/spill.h"
#include "stacks/tally.h"

enum { BLOCK_SAMPLES = 256 };

struct timed_sample {
	int64_t ts, pid, tid;
	struct xt_cost cost;
	const struct xt_sum *sum;
};

struct function {
	const char *symbol, *module; /* The symbol is NULL until the function is met. */
	struct xt_cost self, total;
	const struct xt_sum *counted; /* the latest sum in `total`, so recursion counts once */
};

struct xt_hot {
	struct xt_tally *tally;
	struct xt_error *err;
	const struct xt_event *event;
	struct function *functions; /* by number; NULL until the first question */
	GPtrArray *met;		    /* the functions in the present answer */

	struct xt_sorter *sorter;
	struct xt_spill *by_time; /* blocks of struct timed_sample */
	GArray *block_starts;
	size_t loaded_block, loaded_count;
	struct timed_sample block[BLOCK_SAMPLES];
};

static void set_aside(const struct xt_batch *samples, size_t row, const struct xt_sum *sum,
		      void *context)
{
	struct xt_hot *hot = context;
	struct timed_sample sample = {
		xt_int(samples, XT_SAMPLE_TS_NS, row), xt_int(samples, XT_SAMPLE_PID, row),
		xt_int(samples, XT_SAMPLE_TID, row), xt_sample_cost(samples, row), sum};
	if (xt_known(sample.ts) && !sum->event->off_cpu)
		xt_sorter_add(hot->sorter, sample.ts, &sample, sizeof sample);
}

struct xt_hot *xt_hot_open(size_t window_budget, struct xt_error *err)
{
	struct xt_hot *hot = g_new0(struct xt_hot, 1);
	hot->tally = xt_tally_new(0);
	hot->err = err;
	hot->met = g_ptr_array_new();
	hot->block_starts = g_array_new(FALSE, FALSE, sizeof(int64_t));
	if (window_budget) {
		hot->sorter = xt_sorter_open(window_budget, err);
		hot->tally->on_sample = set_aside;
		hot->tally->context = hot;
	}
	return hot;
}

void xt_hot_close(struct xt_hot *hot)
{
	if (!hot)
		return;
	xt_tally_free(hot->tally);
	xt_sorter_close(hot->sorter);
	xt_spill_close(hot->by_time);
	g_array_unref(hot->block_starts);
	g_ptr_array_unref(hot->met);
	g_free(hot->functions);
	g_free(hot);
}

void xt_hot_add(struct xt_hot *hot, const struct xt_batch *batch)
{
	if (!hot->functions)
		xt_tally_add(hot->tally, batch);
}

static void end_adding(struct xt_hot *hot)
{
	if (hot->functions)
		return;
	hot->event = xt_tally_event(hot->tally, hot->tally->profile, NULL);
	hot->functions = g_new0(struct function, xt_stacks_function_count(hot->tally->stacks));
}

int64_t xt_hot_samples(struct xt_hot *hot)
{
	end_adding(hot);
	return hot->event ? hot->event->cost.samples : 0;
}

const char *xt_hot_event(struct xt_hot *hot)
{
	end_adding(hot);
	return hot->event ? hot->event->name : NULL;
}

static struct function *meet(struct xt_hot *hot, const struct xt_named_frame *frame)
{
	struct function *function = &hot->functions[frame->function];
	if (!function->symbol) {
		*function = (struct function){frame->name, frame->module};
		g_ptr_array_add(hot->met, function);
	} else if (function->module != frame->module) {
		function->module = NULL;
	}
	return function;
}

static void add_self(struct xt_hot *hot, const struct xt_sum *sum, struct xt_cost cost)
{
	xt_cost_add(&meet(hot, xt_stacks_self(hot->tally->stacks, sum->stack))->self, cost);
}

static int hotter_first(const void *left, const void *right, void *whole)
{
	const struct function *a = *(struct function *const *)left,
			      *b = *(struct function *const *)right;
	int order = xt_cost_compare(a->self, b->self, *(struct xt_cost *)whole);
	return order ? order : strcmp(a->symbol, b->symbol);
}

static struct xt_hot_function describe(const struct xt_event *event,
				       const struct function *function, struct xt_cost whole)
{
	bool has_total = function->counted;
	return (struct xt_hot_function){
		.symbol = function->symbol,
		.module = function->module,
		.self_samples = function->self.samples,
		.self_ns = xt_event_ns(event, function->self),
		.self_fraction = xt_cost_fraction(function->self, whole),
		.total_samples = has_total ? function->total.samples : XT_NULL,
		.total_ns = has_total ? xt_event_ns(event, function->total) : XT_NULL,
		.total_fraction =
			has_total ? xt_cost_fraction(function->total, whole) : (double)NAN};
}

/* Hands over the hottest of the functions met, and forgets them all. */
static size_t answer(struct xt_hot *hot, struct xt_cost whole, struct xt_hot_function *hottest,
		     size_t most)
{
	size_t count = 0;
	g_ptr_array_sort_with_data(hot->met, hotter_first, &whole);
	for (guint at = 0; at < hot->met->len; at++) {
		struct function *function = hot->met->pdata[at];
		if (count < most && function->self.samples)
			hottest[count++] = describe(hot->event, function, whole);
		function->symbol = NULL;
	}
	g_ptr_array_set_size(hot->met, 0);
	return count;
}

size_t xt_hot_functions(struct xt_hot *hot, struct xt_hot_function *hottest, size_t most)
{
	if (!xt_hot_samples(hot))
		return 0;
	for (guint at = 0; at < hot->event->sums->len; at++) {
		const struct xt_sum *sum = hot->event->sums->pdata[at];
		add_self(hot, sum, sum->cost);
		struct xt_chain chain = xt_stacks_chain(hot->tally->stacks, sum->stack);
		for (size_t depth = 0; depth < chain.depth; depth++) {
			struct function *function = meet(hot, chain.frames[depth]);
			if (function->counted != sum)
				xt_cost_add(&function->total, sum->cost);
			function->counted = sum;
		}
	}
	return answer(hot, hot->event->cost, hottest, most);
}

static void index_by_time(struct xt_hot *hot)
{
	hot->by_time = xt_spill_open(hot->err);
	size_t count = 0;
	for (const struct xt_record *record; (record = xt_sorter_next(hot->sorter));) {
		struct timed_sample sample;
		memcpy(&sample, record->bytes, sizeof sample);
		if (sample.sum->event != hot->event)
			continue;
		if (count++ % BLOCK_SAMPLES == 0)
			g_array_append_val(hot->block_starts, sample.ts);
		xt_spill_write(hot->by_time, &sample, sizeof sample);
	}
	g_clear_pointer(&hot->sorter, xt_sorter_close);
}

/* How many of the ascending times, which lie `stride` bytes apart, are before `time`. */
static size_t count_before(const void *times, size_t count, size_t stride, int64_t time)
{
	size_t low = 0;
	while (low < count) {
		size_t middle = low + (count - low) / 2;
		if (*(const int64_t *)((const char *)times + middle * stride) < time)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static void load_block(struct xt_hot *hot, size_t block)
{
	if (hot->loaded_count && hot->loaded_block == block)
		return;
	size_t size = 0;
	for (size_t more = 1; more && size < sizeof hot->block; size += more)
		more = xt_spill_read(hot->by_time, block * sizeof hot->block + size,
				     (char *)hot->block + size, sizeof hot->block - size);
	hot->loaded_block = block;
	hot->loaded_count = size / sizeof *hot->block;
}

static bool matches(int64_t wanted, int64_t id)
{
	return !xt_known(wanted) || !xt_known(id) || wanted == id;
}

size_t xt_hot_within(struct xt_hot *hot, struct xt_hot_window window,
		     struct xt_hot_function *hottest, size_t most)
{
	if (xt_hot_samples(hot) && hot->sorter)
		index_by_time(hot);
	const int64_t *starts = (const int64_t *)(void *)hot->block_starts->data;
	size_t blocks = hot->block_starts->len,
	       earlier = count_before(starts, blocks, sizeof *starts, window.begin);
	struct xt_cost whole = {0};
	for (size_t block = earlier ? earlier - 1 : 0; block < blocks && starts[block] < window.end;
	     block++) {
		load_block(hot, block);
		size_t at = count_before(hot->block, hot->loaded_count, sizeof *hot->block,
					 window.begin);
		for (; at < hot->loaded_count && hot->block[at].ts < window.end; at++) {
			const struct timed_sample *sample = &hot->block[at];
			if (!matches(window.pid, sample->pid) || !matches(window.tid, sample->tid))
				continue;
			add_self(hot, sample->sum, sample->cost);
			xt_cost_add(&whole, sample->cost);
		}
	}
	return answer(hot, whole, hottest, most);
}
