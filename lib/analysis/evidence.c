#include "analysis/evidence.h"

#include "analysis/gaps.h"
#include "analysis/name_totals.h"
#include "analysis/steps.h"
#include "analysis/wide.h"
#include "base/spill.h"
#include "stream/span.h"
#include "stream/spool.h"
#include "stream/task.h"

/* A task that names no dispatching thread leads to no culprit, so many are not worth the disk. */
enum { MOST_THREADLESS_TASKS = 1000000 };

struct xt_evidence {
	struct xt_spool *events; /* NULL if there are none */
	int64_t threadless_tasks;
	bool has_steps, has_host_work;
	struct xt_warnings *warnings;
	struct xt_error *err;
};

static const struct xt_step_choice all_steps = {0, XT_NULL, XT_NULL};

struct xt_evidence *xt_evidence_open(struct xt_warnings *warnings, struct xt_error *err)
{
	struct xt_evidence *evidence = g_new(struct xt_evidence, 1);
	*evidence = (struct xt_evidence){.warnings = warnings, .err = err};
	return evidence;
}

void xt_evidence_add(struct xt_evidence *evidence, struct xt_batch *batch)
{
	const struct xt_table *table = batch->table;
	for (size_t row = 0; table == &xt_task_table && row < batch->rows; row++)
		evidence->threadless_tasks += !xt_known(xt_int(batch, XT_TASK_TID, row));
	if (batch->profile > 0 || evidence->threadless_tasks > MOST_THREADLESS_TASKS) {
		g_clear_pointer(&evidence->events, xt_spool_close);
		return;
	}
	if (table == &xt_span_table || table == &xt_sample_table)
		evidence->has_host_work = true;
	else if (table != &xt_task_table && table != &xt_frame_table && table != &xt_stack_table)
		return;
	for (size_t row = 0; table == &xt_span_table && !evidence->has_steps && row < batch->rows;
	     row++)
		evidence->has_steps = xt_span_role(batch, row) == XT_ROLE_STEP;
	if (!evidence->events)
		evidence->events = xt_spool_open(evidence->err);
	xt_put(xt_spool_sink(evidence->events), batch);
}

void xt_evidence_close(struct xt_evidence *evidence)
{
	xt_spool_close(evidence->events);
	g_free(evidence);
}

static void analyze(struct xt_evidence *evidence, const struct xt_profile_analysis *analysis,
		    void *request, struct xt_sink *results)
{
	if (!evidence->events)
		return;
	void *state = analysis->open(request, evidence->err);
	for (struct xt_batch *batch; (batch = xt_spool_next(evidence->events));)
		analysis->add(state, batch);
	analysis->close(state, results, evidence->warnings);
}

struct culprit_search {
	struct xt_sink sink;
	int64_t device;
	struct xt_row *worst;
};

static void take_culprits(struct xt_sink *sink, struct xt_batch *batch)
{
	struct culprit_search *search = (struct culprit_search *)sink;
	for (size_t row = 0; row < batch->rows; row++) {
		if (xt_int_named(batch, "device", row) != search->device ||
		    g_strcmp0(xt_text_named(batch, "cause", row), "host") != 0 ||
		    xt_int_named(batch, "total_ns", row) <= xt_row_int(search->worst, "total_ns"))
			continue;
		g_free(search->worst);
		search->worst = xt_row_copy(batch, row);
	}
}

struct xt_row *xt_evidence_culprit(struct xt_evidence *evidence, int64_t device)
{
	struct culprit_search search = {{take_culprits}, device};
	if (evidence->has_host_work)
		analyze(evidence, &xt_idle_gaps, &(struct xt_gaps_request){0, true, all_steps},
			&search.sink);
	return search.worst;
}

/* Rows come by step, and within a step by device. */
struct step_search {
	struct xt_sink sink;
	struct xt_slow_steps found;
	int64_t steps, number, model;
	double step_excess_ns, most_excess_ns;
};

static void take_step(struct step_search *search, const struct xt_batch *batch, size_t row)
{
	int64_t number = xt_int_named(batch, "step", row),
		model = xt_int_named(batch, "model", row);
	if (search->steps == 0 || number != search->number || model != search->model) {
		search->steps++;
		search->number = number;
		search->model = model;
		search->step_excess_ns = 0;
	}
	int64_t span_ns = xt_int_named(batch, "span_ns", row);
	double excess_ns = (double)span_ns - xt_real_named(batch, "median_ns", row);
	if (search->steps == 1 || xt_int_named(batch, "slow", row) != 1 || !xt_known(span_ns) ||
	    excess_ns <= search->step_excess_ns)
		return;
	search->found.count += search->step_excess_ns == 0;
	search->found.excess_ns += excess_ns - search->step_excess_ns;
	search->step_excess_ns = excess_ns;
	if (excess_ns > search->most_excess_ns) {
		search->most_excess_ns = excess_ns;
		g_free(search->found.slowest);
		search->found.slowest = xt_row_copy(batch, row);
	}
}

static void take_steps(struct xt_sink *sink, struct xt_batch *batch)
{
	for (size_t row = 0; xt_batch_is(batch, "step") && row < batch->rows; row++)
		take_step((struct step_search *)sink, batch, row);
}

struct xt_slow_steps xt_evidence_slow_steps(struct xt_evidence *evidence)
{
	struct step_search search = {{take_steps}};
	if (evidence->has_steps)
		analyze(evidence, &xt_step_breakdowns, &(struct xt_steps_request){all_steps},
			&search.sink);
	return search.found;
}

static void add_times(void *total, const void *part)
{
	*(xt_wide *)total += *(const xt_wide *)part;
}

char *xt_evidence_costliest(struct xt_evidence *evidence, int64_t device, enum xt_work work,
			    int64_t least_ns)
{
	struct xt_name_totals *kernels = xt_name_totals_open(sizeof(xt_wide), add_times,
							     xt_memory_budget() / 4, evidence->err);
	for (struct xt_batch *batch;
	     evidence->events && (batch = xt_spool_next(evidence->events));) {
		for (size_t row = 0; batch->table == &xt_task_table && row < batch->rows; row++) {
			const char *kernel = xt_text(batch, XT_TASK_KERNEL, row);
			if (kernel && xt_int(batch, XT_TASK_DEVICE, row) == device &&
			    xt_task_work(batch, row) == work)
				*(xt_wide *)xt_name_totals_at(kernels, kernel) +=
					xt_or(xt_task_active_ns(xt_task_times(batch, row)), 0);
		}
	}
	char *costliest = NULL;
	xt_wide total_ns, most_ns = least_ns;
	for (const char *kernel; (kernel = xt_name_totals_next(kernels, &total_ns));) {
		if (total_ns > most_ns) {
			most_ns = total_ns;
			g_free(costliest);
			costliest = g_strdup(kernel);
		}
	}
	xt_name_totals_close(kernels);
	return costliest;
}
