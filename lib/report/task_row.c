#include "report/task_detail.h"
#include "stream/builder.h"

static void set_int(struct xt_builder *row, const char *name, int64_t value)
{
	xt_set_named(row, name,
		     (struct xt_value){xt_known(value) ? XT_INT : XT_NONE, .integer = value});
}

static void set_real(struct xt_builder *row, const char *name, double value)
{
	xt_set_named(row, name, (struct xt_value){isnan(value) ? XT_NONE : XT_REAL, .real = value});
}

static void set_text(struct xt_builder *row, const char *name, const char *text)
{
	xt_set_named(row, name,
		     (struct xt_value){text ? XT_TEXT : XT_NONE, .text = text,
				       .length = text ? strlen(text) : 0});
}

static void set_caches(struct xt_builder *row, const struct xt_task_detail *detail)
{
	for (int at = 0; at < XT_SUMMED_CACHE_LEVELS; at++) {
		const struct xt_task_cache *cache = &detail->caches[at];
		char name[32];
		snprintf(name, sizeof name, "l%d_samples", at + 1);
		set_int(row, name, cache->samples);
		snprintf(name, sizeof name, "l%d_hit_rate", at + 1);
		set_real(row, name, xt_hit_fraction(cache->own));
		snprintf(name, sizeof name, "l%d_profile_hit_rate", at + 1);
		set_real(row, name, xt_hit_fraction(cache->whole_profile));
	}
}

static void set_diagnosis(struct xt_builder *row, const struct xt_task_diagnosis *found)
{
	g_autoptr(GString) words = g_string_new(found->high_overhead ? "high_overhead " : "");
	for (int at = 0; at < XT_SUMMED_CACHE_LEVELS; at++)
		if (found->high_misses[at])
			g_string_append_printf(words, "l%d_misses ", at + 1);
	g_string_append(words, found->slow ? "slow " : "");
	g_string_append(words, found->unfinished ? "unfinished" : "");
	set_text(row, "diagnosis", g_strchomp(words->str));
}

void xt_put_task_detail(struct xt_sink *sink, const struct xt_task_detail *detail)
{
	struct xt_builder *row = xt_builder_open_named(XT_TASK_DETAIL_TABLE, sink);
	struct xt_task_times task = detail->times;
	xt_set_row(row, detail->task, 0);
	set_int(row, "active_ns", xt_task_active_ns(task));
	set_int(row, "overhead_ns", xt_task_overhead_ns(task));
	set_int(row, "host_ns", xt_task_host_ns(task));
	set_real(row, "overhead_fraction",
		 xt_part_of(xt_task_overhead_ns(task), xt_task_host_ns(task)));
	set_int(row, "queue_ns", xt_task_queue_ns(task));
	set_int(row, "return_ns", xt_task_return_ns(task));
	set_int(row, "backlog_ns", detail->backlog_ns);
	set_int(row, "exposed_ns", detail->exposed_ns);
	bool is_named = xt_text(detail->task, XT_TASK_KERNEL, 0);
	set_int(row, "kernel_count", is_named ? detail->kernel.count : XT_NULL);
	set_real(row, "kernel_mean_ns", xt_kernel_mean_ns(detail->kernel));
	set_caches(row, detail);
	set_text(row, "hottest_function", detail->hottest.symbol);
	set_real(row, "hottest_fraction",
		 detail->hottest.symbol ? detail->hottest.self_fraction : (double)NAN);
	set_diagnosis(row, &detail->diagnosis);
	xt_end_row(row);
	xt_builder_close(row);
}
