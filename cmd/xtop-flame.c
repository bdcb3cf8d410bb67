/* xtop-flame: draw CPU samples as a flame graph. */
#include "flame/flame.h"
#include "stream/pipe.h"

static struct xt_view_request request;
static struct xt_flame flame;
static const char *path, *threshold;
static bool quiet;

static const struct xt_cli cli = {
	.usage = "xtop-flame [OPTION...]",
	.summary = "Draw a stream's CPU samples as a flame graph, in one SVG file.",
	.options =
		(const struct xt_option[]){
			{"output", 'o', "PATH",
			 "write here, and not to NAME.svg; - is standard output", .text = &path},
			{"reverse", .help = "merge stacks from their innermost frames",
			 .flag = &flame.reversed},
			{"diff", .help = "compare two profiles, before and after",
			 .flag = &flame.compares},
			{"normalize", .help = "with --diff, compare shares and not amounts",
			 .flag = &flame.normalizes},
			{"title", 0, "TEXT", "the heading", .text = &flame.title},
			{"threshold", 0, "PERCENT", "leave out the frames under this share (0.01)",
			 .text = &threshold},
			XT_VIEW_OPTIONS(request),
			{"quiet", 'q', .help = "do not say what was picked or written",
			 .flag = &quiet},
			XT_STRICT_OPTION,
			{0}},
};

/* What the first profile says of itself, for the heading. */
static struct {
	char *name, *command;
	bool is_from_perf;  /* whose command is perf's own */
	GString *selection; /* The picture must say so if it shows only a part. */
} first;

static void note_name(struct xt_pipe *pipe, G_GNUC_UNUSED void *context)
{
	if (!first.name)
		first.name = g_strdup(pipe->name);
}

static void note_fact(const char *key, const char *value)
{
	static const char *const selections[] = {"filter", "window", "sample_filter", NULL};
	if (!key || !value)
		return;
	if (g_strv_contains(selections, key))
		g_string_append_printf(first.selection, "%s%s", first.selection->len ? " · " : "",
				       value);
	else if (strcmp(key, "command") == 0 && !first.command)
		first.command = g_strdup(value);
	else if (strcmp(key, "source") == 0)
		first.is_from_perf = g_str_has_prefix(value, "perf");
}

static char *default_title(const struct xt_pipe *pipe)
{
	if (flame.compares)
		return g_strdup_printf("%s → %s", first.name, pipe->name);
	if (pipe->profiles > 1)
		return g_strdup_printf("%s and %" G_GINT64_FORMAT " more", first.name,
				       pipe->profiles - 1);
	return g_strdup(first.command && !first.is_from_perf ? first.command : first.name);
}

static void draw(struct xt_pipe *pipe, struct xt_view *view)
{
	if (flame.compares && (pipe->profiles != 2 || view->events->len != 2))
		xt_fail(&pipe->err,
			"--diff needs two profiles, before and after, and both with samples");
	else if (!view->events->len)
		xt_fail(&pipe->err, "the selection leaves no sample to draw");
	g_autofree char *title = default_title(pipe),
			*default_path = g_strconcat(pipe->name, flame.compares ? ".diff" : "",
						    ".svg", NULL),
			*remark = xt_view_other_events(view);
	struct xt_output *output = xt_pipe_output(pipe, path ? path : default_path, XT_OUTPUT_TEXT);
	if (!output)
		return;
	flame.title = flame.title ? flame.title : title;
	g_autoptr(GString) svg = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	xt_flame_draw(view, &flame, svg);
	fputs(svg->str, output->file);
	if (!xt_pipe_close_outputs(pipe) || quiet)
		return;
	if (remark)
		xt_tell("%s", remark);
	if (g_strcmp0(path, "-") != 0)
		xt_tell("Wrote %s; open it in a browser", path ? path : default_path);
}

int main(int argc, char **argv)
{
	xt_cli_init(&cli, argc, argv);
	if (flame.normalizes && !flame.compares)
		xt_die_usage("--normalize is for --diff");
	struct xt_pipe *pipe = xt_pipe_sink();
	struct xt_view *view = xt_view_open(&request, &pipe->err);
	flame.threshold = xt_parse_threshold(threshold, 1e-4, &pipe->err);
	first.selection = g_string_new(NULL);
	pipe->on_profile_begin = note_name;
	for (struct xt_batch *batch; (batch = xt_pipe_next(pipe));) {
		xt_sums_add(view->sums, batch);
		bool has_facts = batch->table == &xt_meta_table && batch->profile == 0;
		for (size_t row = 0; has_facts && row < batch->rows; row++)
			note_fact(xt_text(batch, XT_META_KEY, row),
				  xt_text(batch, XT_META_VALUE, row));
	}
	flame.subtitle = first.selection->len ? first.selection->str : NULL;
	if (xt_pipe_ok(pipe) && xt_view_choose_events(view, &pipe->warnings, &pipe->err))
		draw(pipe, view);
	xt_view_close(view);
	g_string_free(first.selection, TRUE);
	g_free(first.name);
	g_free(first.command);
	return xt_pipe_finish(pipe);
}
