/* The Trace Event Format has two levels, so a group is a process and a lane is a thread. */
#include "base/units.h"
#include "perfetto/perfetto.h"
#include "json/write.h"

enum { BUFFER_BYTES = 256 << 10 };

struct writer {
	struct xt_canvas canvas;
	FILE *file;
	GString *out;
	bool has_events;
};

static void flush(struct writer *writer)
{
	fwrite(writer->out->str, 1, writer->out->len, writer->file);
	g_string_truncate(writer->out, 0);
}

static void append_number(GString *out, const char *before, int64_t number)
{
	g_string_append(out, before);
	xt_append_int(out, number);
}

static GString *begin_event(struct xt_canvas *canvas, char phase, const char *name, uint32_t pid)
{
	struct writer *writer = (struct writer *)canvas;
	GString *out = writer->out;
	if (out->len >= BUFFER_BYTES)
		flush(writer);
	g_string_append(out, writer->has_events ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
	writer->has_events = true;
	g_string_append_c(out, phase);
	g_string_append(out, "\",\"name\":");
	xt_json_append_text(out, name);
	append_number(out, ",\"pid\":", pid);
	return out;
}

static void append_microseconds(GString *out, const char *before, int64_t ns)
{
	append_number(out, before, ns / 1000);
	size_t point = out->len;
	xt_append_int(out, 1000 + ns % 1000);
	out->str[point] = '.';
}

/* Perfetto multiplies a length as a double and then truncates, which makes 1.001 us 1,000 ns.
 * Where that would happen, a fourth decimal keeps it exact, and other readers round it away. */
static void append_length(GString *out, int64_t ns)
{
	append_microseconds(out, ",\"dur\":", ns);
	if ((double)ns / 1000 * 1000 < (double)ns)
		g_string_append_c(out, '1');
}

static void append_member(GString *out, const char *name, struct xt_value value)
{
	xt_json_append_key(out, name);
	if (value.type == XT_TEXT)
		xt_json_append_text(out, value.text);
	else if (value.type == XT_REAL)
		xt_json_append_real(out, value.real);
	else
		xt_append_value(out, value);
}

static void describe(struct xt_canvas *canvas, const struct xt_canvas_track *track,
		     const char *what, const char *name, struct xt_value value)
{
	bool is_group = track->form == XT_TRACK_GROUP;
	GString *out = begin_event(canvas, 'M', what, is_group ? track->id : track->parent);
	if (!is_group)
		append_number(out, ",\"tid\":", track->id);
	g_string_append(out, ",\"args\":{");
	append_member(out, name, value);
	g_string_append(out, "}}");
}

static void declare(struct xt_canvas *canvas, const struct xt_canvas_track *track)
{
	bool is_group = track->form == XT_TRACK_GROUP;
	if (track->form == XT_TRACK_COUNTER)
		return;
	describe(canvas, track, is_group ? "process_name" : "thread_name", "name",
		 (struct xt_value){XT_TEXT, .text = track->name});
	describe(canvas, track, is_group ? "process_sort_index" : "thread_sort_index", "sort_index",
		 (struct xt_value){XT_INT, .integer = track->rank});
}

static void begin_slice(struct xt_canvas *canvas, const struct xt_slice *slice)
{
	bool ends = xt_known(slice->length_ns);
	GString *out = begin_event(canvas, ends ? 'X' : 'B', slice->name.text, slice->group);
	append_number(out, ",\"tid\":", slice->lane);
	append_microseconds(out, ",\"ts\":", slice->begin_ns);
	if (ends)
		append_length(out, slice->length_ns);
	if (slice->category.text)
		append_member(out, "cat", (struct xt_value){XT_TEXT, .text = slice->category.text});
	if (slice->arrow_out)
		append_number(out, ",\"flow_out\":true,\"bind_id\":", slice->arrow_out);
	else if (slice->arrow_in)
		append_number(out, ",\"flow_in\":true,\"bind_id\":", slice->arrow_in);
	g_string_append(out, ",\"args\":{");
	for (size_t at = 0; at < slice->argument_count; at++)
		append_member(out, slice->arguments[at].name.text, slice->arguments[at].value);
	g_string_append(out, "}}");
}

/* A slice was written with its length. */
static void end_slice(G_GNUC_UNUSED struct xt_canvas *canvas, G_GNUC_UNUSED uint32_t lane,
		      G_GNUC_UNUSED int64_t ns)
{
}

static void count(struct xt_canvas *canvas, const struct xt_canvas_track *counter, int64_t ns,
		  double value)
{
	GString *out = begin_event(canvas, 'C', counter->name, counter->parent);
	append_microseconds(out, ",\"ts\":", ns);
	g_string_append(out, ",\"args\":{\"value\":");
	if (ABS(value) < 0x1p53 && value == trunc(value)) /* which is much quicker to print */
		xt_append_int(out, (int64_t)value);
	else
		xt_json_append_real(out, value);
	g_string_append(out, "}}");
}

static GString *begin_row(struct xt_canvas *canvas, const char *type)
{
	GString *out = begin_event(canvas, 'M', "xtop_row", 0);
	g_string_append(out, ",\"args\":{\"type\":");
	xt_json_append_text(out, type);
	return out;
}

void xt_perfetto_json_begin_profile(struct xt_canvas *canvas)
{
	GString *out = begin_row(canvas, xt_header_table.name);
	append_number(out, ",\"version\":", XT_STREAM_VERSION);
	g_string_append(out, "}}");
}

void xt_perfetto_json_add_rows(struct xt_canvas *canvas, const struct xt_batch *batch)
{
	for (size_t row = 0; row < batch->rows; row++) {
		GString *out = begin_row(canvas, batch->type);
		for (size_t column = 0; column < batch->column_count; column++) {
			struct xt_value value = xt_cell(batch, (int)column, row);
			if (value.type != XT_NONE)
				append_member(out, batch->columns[column].name, value);
		}
		g_string_append(out, "}}");
	}
}

static void close_writer(struct xt_canvas *canvas, bool whole)
{
	struct writer *writer = (struct writer *)canvas;
	g_string_append(writer->out, "\n]}\n");
	if (whole)
		flush(writer);
	g_string_free(writer->out, TRUE);
	g_free(writer);
}

struct xt_canvas *xt_perfetto_json_open(FILE *file)
{
	struct writer *writer = g_new(struct writer, 1);
	*writer = (struct writer){{declare, begin_slice, end_slice, count, close_writer},
				  file,
				  g_string_new("{\"traceEvents\":[")};
	return &writer->canvas;
}
