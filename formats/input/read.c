/* A window counts from the profile's start or a step's range, and the launches of its tasks
 * may lie anywhere, so a cut takes up to three passes: survey, gather dispatches, send. */
#include "read.h"

#include <inttypes.h>

#include "base/decompress.h"
#include "base/units.h"
#include "formats.h"
#include "stream/audit.h"
#include "stream/pipe.h"
#include "stream/span.h"

/* What the early passes learn about one profile. A stream may hold many. */
struct cut {
	int64_t start_ns, least_step, greatest_step;
	struct xt_window window;
	struct xt_instants dispatches;
	bool is_digest;
};

struct reading {
	struct xt_sink sink; /* first: what formats write to */
	void (*take)(struct reading *reading, struct xt_batch *batch);
	const struct xt_request *request;
	const struct xt_inputs *inputs;
	const struct xt_profile_files *files;
	struct xt_input *copy; /* of a pipe that is read more than once */
	struct xt_sink *out;
	struct xt_error *err;
	struct xt_selection selection;
	GPtrArray *cuts;
	struct cut *cut;
	guint profiles;
	struct xt_warnings audit;
};

static bool has_window(const struct xt_request *request)
{
	return xt_known(request->from_ns) || xt_known(request->to_ns) || xt_known(request->step);
}

static bool gathers_dispatches(const struct xt_request *request)
{
	return request->keeps_launches && (has_window(request) || request->selection.filter);
}

static void free_cut(void *item)
{
	struct cut *cut = item;
	g_array_unref(cut->window.step_ranges);
	xt_instants_clear(&cut->dispatches);
	g_free(cut);
}

static void enter_profile(struct reading *reading)
{
	if (reading->profiles == reading->cuts->len) {
		struct cut *cut = g_new(struct cut, 1);
		*cut = (struct cut){
			XT_NULL, XT_NULL, XT_NULL,
			.window = {XT_NULL, XT_NULL, reading->request->step,
				   g_array_new(FALSE, FALSE, sizeof(struct xt_step_range))}};
		xt_instants_init(&cut->dispatches);
		g_ptr_array_add(reading->cuts, cut);
	}
	reading->cut = reading->cuts->pdata[reading->profiles++];
}

static const char *input_name(const struct reading *reading)
{
	const char *path = reading->files->paths->pdata[0];
	return strcmp(path, "-") == 0 ? "standard input" : path;
}

/* Taken for a trace, a digest would pass for a profile in which nothing happened. */
static void admit_digest(struct reading *reading)
{
	const struct xt_request *request = reading->request;
	reading->cut->is_digest = true;
	if (request->refuses_digest || !xt_selection_needs_table(&request->selection, "digest"))
		xt_fail(reading->err,
			"'%s' is a digest, which holds no events; only ranks, kernels and diff can "
			"use it",
			input_name(reading));
	else if (has_window(request) || request->selection.filter)
		xt_fail(reading->err,
			"'%s' is a digest, and cannot be filtered or cut; select when you make it",
			input_name(reading));
}

static void put(struct xt_sink *sink, struct xt_batch *batch)
{
	struct reading *reading = (struct reading *)sink;
	if (batch->table == &xt_header_table)
		enter_profile(reading);
	else if (!batch->table && xt_batch_is(batch, "digest"))
		admit_digest(reading);
	batch->profile = reading->profiles - 1;
	reading->take(reading, batch);
}

static void survey_step(struct cut *cut, const struct xt_batch *spans, size_t row)
{
	int64_t step = xt_span_step(spans, row);
	cut->least_step = xt_least(cut->least_step, step);
	cut->greatest_step = xt_greatest(cut->greatest_step, step);
	struct xt_step_range range = {xt_int(spans, XT_SPAN_BEGIN_NS, row),
				      xt_int(spans, XT_SPAN_END_NS, row),
				      xt_int(spans, XT_SPAN_DEVICE, row)};
	if (step == cut->window.step && xt_known(range.begin))
		g_array_append_val(cut->window.step_ranges, range);
}

static void note_start(struct cut *cut, const struct xt_batch *batch)
{
	for (size_t row = 0; row < batch->rows; row++)
		cut->start_ns = xt_least(cut->start_ns, xt_row_extent(batch, row).first);
}

static void survey(struct reading *reading, struct xt_batch *batch)
{
	struct cut *cut = reading->cut;
	note_start(cut, batch);
	for (size_t row = 0;
	     batch->table == &xt_span_table && xt_known(cut->window.step) && row < batch->rows;
	     row++)
		survey_step(cut, batch, row);
	if (batch->table == &xt_end_table) {
		cut->window.from = xt_plus(cut->start_ns, reading->request->from_ns);
		cut->window.to = xt_plus(cut->start_ns, reading->request->to_ns);
	}
}

static void select_rows(struct reading *reading, struct xt_batch *batch)
{
	if (batch->table == &xt_header_table && has_window(reading->request))
		reading->selection.window = &reading->cut->window;
	xt_selection_drop_rows(&reading->selection, batch);
}

static void gather_dispatches(struct reading *reading, struct xt_batch *batch)
{
	select_rows(reading, batch);
	for (size_t row = 0; batch->table == &xt_task_table && row < batch->rows; row++)
		xt_instants_add(&reading->cut->dispatches, xt_int(batch, XT_TASK_DISPATCH_NS, row));
	if (batch->table == &xt_end_table)
		xt_instants_seal(&reading->cut->dispatches);
}

static void send_header(struct reading *reading)
{
	g_autoptr(GString) identities = g_string_new(NULL);
	for (guint at = 0; at < reading->files->paths->len; at++) {
		const char *path = reading->files->paths->pdata[at];
		struct stat status;
		if ((strcmp(path, "-") == 0 ? fstat(0, &status) : stat(path, &status)) != 0 ||
		    !S_ISREG(status.st_mode))
			continue;
		g_autofree char *identity = xt_file_identity(&status);
		g_string_append_printf(identities, "%s%s", at ? " " : "", identity);
	}
	struct xt_builder *header = xt_builder_open(&xt_header_table, reading->out);
	xt_set_int(header, XT_HEADER_VERSION, XT_STREAM_VERSION);
	xt_set_text(header, XT_HEADER_NAME, reading->files->name);
	xt_set_int(header, XT_HEADER_PROFILES, reading->inputs->profiles->len);
	xt_set_text(header, XT_HEADER_INPUTS, identities->str);
	xt_end_row(header);
	xt_builder_close(header);
}

static void describe_cut(struct reading *reading)
{
	const struct xt_request *request = reading->request;
	g_autofree char *start = g_strdup_printf("%" PRId64, reading->cut->start_ns);
	if (request->selection.needs_times && xt_known(reading->cut->start_ns))
		xt_put_meta(reading->out, "start_ns", start);
	if (!xt_selection_needs_table(&reading->selection, xt_meta_table.name))
		return;
	if (request->selection.filter)
		xt_filter_describe(request->selection.filter, reading->out);
	g_autoptr(GString) window = g_string_new(NULL);
	if (xt_known(request->step))
		g_string_append_printf(window, " step %" PRId64, request->step);
	if (xt_known(request->from_ns))
		g_string_append_printf(window, " from %s", xt_show_time(request->from_ns).text);
	if (xt_known(request->to_ns))
		g_string_append_printf(window, " to %s", xt_show_time(request->to_ns).text);
	if (window->len)
		xt_put_meta(reading->out, "window", window->str + 1);
}

static void send(struct reading *reading, struct xt_batch *batch)
{
	if (reading->selection.needs_times)
		note_start(reading->cut, batch);
	select_rows(reading, batch);
	if (batch->table == &xt_header_table) {
		reading->selection.dispatches =
			gathers_dispatches(reading->request) ? &reading->cut->dispatches : NULL;
		send_header(reading);
		return;
	}
	if (batch->table == &xt_end_table) {
		describe_cut(reading);
		xt_warnings_put(&reading->audit, reading->out);
	} else {
		if (!reading->cut->is_digest)
			xt_audit(&reading->audit, batch);
		if (!xt_selection_project(&reading->selection, batch))
			return;
	}
	xt_put(reading->out, batch);
}

static void read_file(struct reading *reading, const char *path)
{
	struct xt_input *input =
		xt_input_open(reading->copy ? reading->copy->copy_path : path, reading->err);
	if (!input)
		return;
	if (reading->copy)
		input->name = reading->copy->name;
	const struct xt_request *request = reading->request;
	struct xt_source source = {
		.input = xt_decompress(input),
		.err = reading->err,
		.sink = &reading->sink,
		.task_id = has_window(request) || request->selection.filter ? XT_NULL
									    : request->task_id,
		.only_start = reading->take == survey && !xt_known(request->step),
		.start_ns = XT_NULL,
		.symbol_paths = &request->symbol_paths,
		.selection = &reading->selection};
	const struct xt_format *format = xt_format_of(source.input);
	if (format)
		format->read(&source);
	if (source.input->damage)
		xt_warn(&source.warnings, "compression", 1,
			"%s after byte %" PRIu64 " of the plain data; what came before is kept",
			source.input->damage, source.input->offset + source.input->size);
	xt_source_flush(&source);
	reading->cut->start_ns = xt_least(reading->cut->start_ns, source.start_ns);
	xt_input_close(source.input);
}

/* An early pass reads `only`; the last reads what was asked for. */
static void read_pass(struct reading *reading, void (*take)(struct reading *, struct xt_batch *),
		      const char *only)
{
	reading->take = take;
	reading->profiles = 0;
	reading->selection = reading->request->selection;
	if (only) {
		reading->selection.tables = NULL;
		reading->selection.needs_times = take == survey;
		xt_selection_add(&reading->selection, only, reading->err);
	}
	xt_put_mark(&reading->sink, &xt_header_table);
	for (guint at = 0; at < reading->files->paths->len && !xt_failed(reading->err); at++)
		read_file(reading, reading->files->paths->pdata[at]);
	xt_put_mark(&reading->sink, &xt_end_table);
	if (only)
		g_hash_table_unref(reading->selection.tables);
}

static void require_step(struct reading *reading)
{
	const char *name = input_name(reading);
	for (guint at = 0; at < reading->cuts->len && xt_known(reading->request->step); at++) {
		const struct cut *cut = reading->cuts->pdata[at];
		if (!xt_known(cut->least_step))
			xt_fail(reading->err,
				"'%s' marks no steps; choose a part with --from and --to", name);
		else if (cut->window.step_ranges->len == 0)
			xt_fail(reading->err,
				"'%s' has no step %" PRId64 "; its steps go from %" PRId64
				" to %" PRId64,
				name, cut->window.step, cut->least_step, cut->greatest_step);
	}
}

static void copy_if_pipe(struct reading *reading)
{
	const char *path = reading->files->paths->pdata[0];
	if (strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return;
	reading->copy = xt_input_open(path, reading->err);
	if (reading->copy)
		xt_input_as_file(reading->copy);
}

static void read_files(struct reading *reading)
{
	if (has_window(reading->request) || gathers_dispatches(reading->request))
		copy_if_pipe(reading);
	if (has_window(reading->request)) {
		read_pass(reading, survey,
			  xt_known(reading->request->step)
				  ? "span.name,span.category,span.role,span.step,span.device"
				  : "");
		require_step(reading);
	}
	if (gathers_dispatches(reading->request))
		read_pass(reading, gather_dispatches, "task.dispatch");
	read_pass(reading, send, NULL);
}

void xt_read_profiles(const struct xt_inputs *inputs, const struct xt_request *request,
		      struct xt_sink *out, struct xt_error *err)
{
	for (guint at = 0; at < inputs->profiles->len && !xt_failed(err); at++) {
		struct reading reading = {.sink = {put},
					  .request = request,
					  .inputs = inputs,
					  .files = inputs->profiles->pdata[at],
					  .out = out,
					  .err = err,
					  .cuts = g_ptr_array_new_with_free_func(free_cut)};
		read_files(&reading);
		xt_input_close(reading.copy);
		g_ptr_array_unref(reading.cuts);
	}
}
